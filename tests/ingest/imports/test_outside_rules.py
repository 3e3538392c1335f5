"""Membership plug-ins whose rules no export holds."""

import pytest

from editorial.errors import Refused
from editorial.models import Article, Decision, Publication
from tests.ingest.imports.exports import UPLOADS, bring_in, ghost, ghost_post, item, wordpress
from tests.pictures import photo

CATEGORIES = """
<wp:category><wp:category_nicename>premium</wp:category_nicename>
<wp:cat_name>For Subscribers</wp:cat_name>{}</wp:category>
<wp:category><wp:category_nicename>letters</wp:category_nicename>
<wp:category_parent>premium</wp:category_parent></wp:category>
"""
POSTS = [
    item(1, f'Open. <img src="{UPLOADS}/a.jpg">'),
    item(2, terms=[("category", "letters", "Letters")]),
    item(3, terms=[("post_tag", "caf%c3%a9", "Café")]),
    item(4, post_type="page", link="https://old.example/club/story-4/"),
]
TRACE = item(5, "[pmpro_account]", post_type="page", post_name="club")
EXPORT = wordpress(CATEGORIES.format(""), *POSTS, TRACE)


def public():
    ids = Publication.objects.public().values_list("article__upstream_id", flat=True)
    return "".join(sorted(ids))


@pytest.mark.parametrize(
    ("trace", "plug_in"),
    [
        (TRACE, "Paid Memberships Pro"),
        (item(5, "<!-- wp:pmpro/checkout-page /-->"), "Paid Memberships Pro"),
        (item(5, '[membership level="1"]A[/membership]'), "Paid Memberships Pro"),
        (item(5, post_type="wc_membership_plan"), "WooCommerce Memberships"),
        (item(5, meta={"_wc_memberships_force_public": "no"}), "WooCommerce Memberships"),
        (item(5, meta={"_mepr_unauth_login": "default"}), "MemberPress"),
    ],
)
def test_a_trace_of_such_a_plug_in_keeps_every_post_private(editor, trace, plug_in):
    outcome = bring_in(editor, wordpress(*POSTS), wordpress(trace))
    assert not Decision.objects.exists()
    assert plug_in in outcome.question
    assert "possibly for members only" in outcome.notes["1"]


def test_words_about_membership_are_no_trace(editor):
    outcome = bring_in(editor, wordpress(item(1, "Its [membership] uses pmpro_levels.")))
    assert (public(), outcome.question) == ("1", "")


@pytest.mark.parametrize("asked_first", [False, True])
@pytest.mark.parametrize(
    ("names", "open_to_all"),
    [
        ("none", "12345"),
        ("all", ""),
        ("premium", "1345"),
        ("for subscribers, CAFÉ", "145"),
        ("1,story-2", "345"),
        ("club", "123"),
    ],
)
def test_the_editor_names_what_was_locked(editor, names, open_to_all, asked_first):
    if asked_first:
        bring_in(editor, EXPORT)
    outcome = bring_in(editor, EXPORT, members_only=names)
    assert (public(), outcome.question) == (open_to_all, "")
    assert outcome.counts.get("Published", 0) == len(open_to_all)
    assert {each.published_at.year for each in Publication.objects.all()} <= {2013}


def test_a_mistyped_name_imports_nothing(editor):
    with pytest.raises(Refused, match="“premum”"):
        bring_in(editor, EXPORT, members_only="premum,club")
    assert not Article.objects.exists()


def test_what_the_editor_said_outlasts_a_run_that_adds_pictures(editor, tmp_path):
    bring_in(editor, EXPORT, members_only="premium")
    (tmp_path / "a.jpg").write_bytes(photo(size=(60, 40)))
    bring_in(editor, EXPORT, media=tmp_path)
    assert public() == "1345"
    assert "<img" in Publication.objects.get(slug="story-1").manuscript.body


def test_a_later_part_of_the_export_is_in_doubt_without_a_trace_of_its_own(editor):
    bring_in(editor, EXPORT, members_only="premium")
    newer = item(1, "Paid now.", post_modified_gmt="2014-01-01 00:00:00")
    assert bring_in(editor, wordpress(newer, *POSTS[1:], item(6))).question
    assert public() == "1345"
    assert not Publication.objects.filter(manuscript__body__contains="Paid now").exists()


def test_naming_a_post_that_an_earlier_run_published_holds_it(editor):
    bring_in(editor, EXPORT, members_only="none")
    bring_in(editor, EXPORT, members_only="premium")
    assert public() == "1345"


def test_a_restricted_category_locks_the_posts_below_it(editor):
    field = "<wp:meta_key>rcp_restricted_meta</wp:meta_key><wp:meta_value>a:1:{}</wp:meta_value>"
    bring_in(editor, wordpress(CATEGORIES.format(f"<wp:termmeta>{field}</wp:termmeta>"), *POSTS))
    assert public() == "134"


def test_a_ghost_site_that_has_become_private_is_held_though_no_post_changed(editor):
    bring_in(editor, ghost(ghost_post(1)))
    bring_in(editor, ghost(ghost_post(1), settings=[{"key": "is_private", "value": "true"}]))
    assert public() == ""

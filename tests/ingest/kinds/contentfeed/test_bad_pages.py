"""A bad page holds the cursor and all new words, but never a take-down."""

from datetime import timedelta

import pytest
from django.utils import timezone

from editorial.models import Manuscript, Publication
from editorial.roles import OPERATOR
from ingest.kinds.contentfeed.lookahead import SPARE_POLLS
from ingest.kinds.contentfeed.models import Position, SeenAhead
from ingest.kinds.contentfeed.sandbox.schema import Named
from ingest.models import Alert, Connection
from ingest.setup.connections import start_snapshot
from portal.maintenance.verify import differences
from tests.feeds import public_ids, stored, sync
from tests.ingest.kinds.contentfeed.rewriting import rewrite, with_fields
from tests.newsroom import withdrawal_note

ELSEWHERE = Named("comp_elsewhere", "Elsewhere")
TAKE_DOWNS = {
    "withdrawn": lambda newsroom, id: newsroom.retract(id, "It never happened."),
    "private": lambda newsroom, id: newsroom.make_private(id),
    "unavailable": lambda newsroom, id: newsroom.move(id, ELSEWHERE),
}


@pytest.fixture
def stories(feed):
    """Three, all public, in a feed that does not cover `ELSEWHERE`."""
    stories = [feed.newsroom.publish() for _ in range(3)]
    feed.cover(competitions=[story.competition_id for story in stories])
    sync()
    assert public_ids() == {story.id for story in stories}
    return stories


def snapshot_again():
    start_snapshot(connection=Connection.objects.get(), by=OPERATOR)


def snapshots_begun(feed):
    return sum("snapshot" in asked.path and "cursor" not in asked.query for asked in feed.requests)


def assert_recovered():
    assert sync().caught_up
    assert not Alert.objects.open().exists()


@pytest.mark.django_db(transaction=True)  # For `verify`.
@pytest.mark.parametrize("state", TAKE_DOWNS)
@pytest.mark.parametrize("during", ["changes", "a snapshot"])
@pytest.mark.parametrize(("page_size", "taken_down"), [(50, "at once"), (1, "later")])
def test_take_downs_pass_a_bad_page_and_a_mended_version_ends_it(
    feed, stories, state, page_size, during, taken_down
):
    bad, corrected, doomed = stories
    feed.page_size = page_size
    feed.newsroom.correct(bad.id, language="en US")
    feed.newsroom.correct(corrected.id, title="Reworded")
    if during == "a snapshot":
        snapshot_again()
    cursor = Position.objects.get().cursor
    if taken_down == "later":
        sync()
    TAKE_DOWNS[state](feed.newsroom, doomed.id)
    assert not sync().caught_up
    assert (stored(doomed).state, public_ids()) == (state, {bad.id, corrected.id})
    assert (Position.objects.get().cursor, Manuscript.objects.count()) == (cursor, 3)
    assert (bad.id in Alert.objects.open().get().cause, list(differences())) == (True, [])

    feed.newsroom.correct(bad.id, language="en", title="Mended")
    feed.requests.clear()
    assert_recovered()
    titles = set(Publication.objects.public().values_list("manuscript__title", flat=True))
    assert (titles, stored(doomed).state) == ({"Mended", "Reworded"}, state)
    assert (SeenAhead.objects.count(), list(differences())) == (0, [])
    assert during == "a snapshot" or not snapshots_begun(feed)


@pytest.mark.parametrize("state", TAKE_DOWNS)
def test_a_take_down_needs_no_other_field_to_be_sound(feed, stories, state):
    doomed = stories[0]
    TAKE_DOWNS[state](feed.newsroom, doomed.id)
    feed.spoil(doomed.id, title=None, updated_at="yesterday", rights=[])
    assert not sync().caught_up
    assert stored(doomed).state == state
    notes = [withdrawal_note(notice) for notice in Publication.objects.filter(status="withdrawn")]
    assert notes == (["It never happened."] if state == "withdrawn" else [])
    feed.mend()
    assert_recovered()
    assert (stored(doomed).state, stored(doomed).conflicting) == (state, None)


@pytest.mark.parametrize(
    "fields",
    [
        {"version": True},
        {"version": 1, "status": "published", "title": None},
        {"publisher_delivery": None},
        {"publisher_delivery": {"organization_id": "other", "feed_id": "feed_sandbox"}},
    ],
)
def test_a_take_down_that_is_unsound_or_outdated_does_nothing(feed, stories, fields):
    feed.newsroom.correct(stories[0].id)
    sync()
    feed.newsroom.retract(stories[0].id)
    feed.spoil(stories[0].id, **fields)
    sync()
    assert stored(stories[0]).state == "public"


def test_a_page_without_a_cursor_still_takes_down(feed, stories):
    feed.newsroom.retract(stories[0].id)
    rewrite(feed, with_fields(next_cursor=None))
    assert "`next_cursor` must be" in sync().summary
    assert stored(stories[0]).state == "withdrawn"


def test_a_take_down_staged_before_the_bad_page_applies(feed, stories):
    feed.page_size, feed.snapshots_name_retractions = 1, True
    feed.newsroom.retract(stories[0].id)
    feed.spoil(stories[1].id)
    snapshot_again()
    feed.refuse("service_unavailable", path="items")
    assert stories[1].id in sync().summary
    assert stored(stories[0]).state == "withdrawn"


def test_a_story_retracted_behind_a_bad_page_is_not_public_while_we_catch_up(feed, stories):
    feed.page_size = 2
    feed.newsroom.correct(stories[0].id, language="en US")
    new = feed.newsroom.publish(competition_id=stories[0].competition_id)
    feed.newsroom.retract(new.id)
    sync()
    feed.newsroom.correct(stories[0].id, language="en")
    assert_recovered()
    assert not Publication.objects.filter(article=stored(new)).exists()


def test_an_unreadable_version_is_mended_by_the_next(feed, stories):
    feed.page_size = 1
    broken = feed.newsroom.correct(stories[0].id)
    rewrite(feed, lambda body: body.replace(b'"version":2,', b'"version":"two",'))
    assert "`version` must be a positive whole number" in sync().summary
    feed.newsroom.correct(broken.id, title="Mended")
    assert_recovered()
    assert stored(broken).latest.title == "Mended"


@pytest.mark.parametrize("during", ["changes", "a snapshot"])
def test_a_held_feed_is_polled_as_often_as_ever_for_about_one_request(feed, stories, during):
    feed.page_size = 1
    for story in stories:
        feed.newsroom.correct(story.id, published_at="yesterday")
    if during == "a snapshot":
        snapshot_again()
    for _ in range(SPARE_POLLS):
        sync()
    feed.requests.clear()
    for _ in range(2 * SPARE_POLLS):
        sync()
    assert len(feed.requests) == 2 * SPARE_POLLS + 2
    assert Connection.objects.get().poll_delay == timedelta(seconds=60)
    for story in stories:
        assert not sync().caught_up
        feed.newsroom.correct(story.id, published_at=timezone.now().isoformat())
    assert_recovered()


def test_an_item_that_no_version_can_mend_is_left_behind_by_a_snapshot(feed, stories):
    feed.newsroom.correct(stories[0].id)
    feed.newsroom.correct(stories[0].id, title="Mended")
    named = f'"id":"{stories[0].id}","version":2,'.encode()
    rewrite(feed, lambda body: body.replace(named, b'"version":2,'))
    for _ in range(SPARE_POLLS):
        assert sync().summary == "Item 1 of the page breaks the contract: `id` is missing."
    assert_recovered()
    assert stored(stories[0]).latest.title == "Mended"


@pytest.mark.parametrize("carried", [0, 1])
def test_items_for_another_organization_do_not_burn_the_quota(feed, carried):
    for _ in range(carried):
        feed.newsroom.publish()
    sync()
    feed.page_size = 1
    for _ in range(10):
        feed.newsroom.publish()
    rewrite(feed, lambda body: body.replace(feed.organization.encode(), b"org_other"))
    snapshot_again()
    assert "organization_id" in sync().summary
    feed.requests.clear()
    for _ in range(2 * SPARE_POLLS):
        sync()
    assert len(feed.requests) <= 2 * SPARE_POLLS + 4

import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import Publication, PublicationEvent
from editorial.publishing.publications import carry_out_due
from editorial.publishing.server_settings import adopt_settings
from tests.feeds import feed, stored, sync  # noqa: F401
from tests.newsroom import decide, published, write


def events():
    rows = list(PublicationEvent.objects.order_by("number"))
    assert [row.number for row in rows] == list(range(1, len(rows) + 1))
    return [(row.kind, row.digest) for row in rows]


def test_each_change_to_what_readers_get_is_one_event(admin):
    article = published(admin)
    first = article.latest.digest
    second = write("Harbour is open", article=article).latest.digest
    decide(verbs.publish, article, admin)
    decide(verbs.publish, article, admin, note="It opened on Monday.")
    decide(verbs.hold, article, admin)
    decide(verbs.lift, article, admin)
    decide(verbs.withdraw, article, admin, note="It is shut.")
    decide(verbs.reinstate, article, admin, note="It is open.")
    decide(verbs.erase, article, admin)
    assert events() == [
        *[("published", first), ("updated", second), ("corrected", second)],
        *[("removed", ""), ("returned", second), ("withdrawn", ""), ("reinstated", second)],
        ("removed", ""),
    ]
    behind = PublicationEvent.objects.order_by("number").values_list("decision__verdict", flat=True)
    assert list(behind) == [*["publish"] * 3, "hold", "publish", "withdraw", "reinstate", "erase"]


def test_an_article_that_was_never_public_has_no_event(admin):
    article = write()
    for verb in verbs.hold, verbs.lift, verbs.reject, verbs.erase:
        decide(verb, article, admin)
    assert events() == []


def test_a_snapshot_and_the_changes_after_it_both_append_events(feed, settings):  # noqa: F811
    settings.PORTAL_SHOW_SYNTHETIC = True
    stories = [feed.newsroom.publish() for _ in range(3)]
    sync()
    first = [("published", stored(story).latest.digest) for story in stories]
    assert sorted(events()) == sorted(first)
    feed.newsroom.retract(stories[0].id)
    sync()
    assert events()[3:] == [("withdrawn", "")]


def test_fiction_has_events_only_while_the_site_shows_it(editor, settings):
    digest = published(editor, synthetic=True).latest.digest
    assert events() == []
    for shown in True, True, False, False, True:
        settings.PORTAL_SHOW_SYNTHETIC = shown
        adopt_settings(settings.PORTAL_URL)
    assert events() == [("published", digest), ("removed", ""), ("returned", digest)]


@pytest.mark.parametrize("seed", range(5))
def test_after_any_step_the_last_event_says_what_readers_get(seed, admin, settings, monkeypatch):
    chance, now = random.Random(seed), datetime.now(UTC)
    monkeypatch.setattr(timezone, "now", lambda: now)
    articles = [(published(admin, synthetic=fiction), fiction) for fiction in (False, True)]
    decisions = [
        verbs.publish,
        verbs.reject,
        verbs.hold,
        verbs.lift,
        verbs.withdraw,
        verbs.reinstate,
    ]
    for step in range(60):
        article, fiction = chance.choice(articles)
        with suppress(Refused):
            match chance.choice(
                ["edit", "schedule", "wait", "restart", *decisions, *decisions[::3]]
            ):
                case _ if step == 50:
                    decide(verbs.erase, article, admin)
                case "edit":
                    write(f"Take {step}", article=article, synthetic=fiction)
                case "schedule":
                    decide(verbs.publish, article, admin, at=now + timedelta(minutes=30))
                case "wait":
                    now += timedelta(hours=1)
                    carry_out_due()
                case "restart":
                    settings.PORTAL_SHOW_SYNTHETIC = not settings.PORTAL_SHOW_SYNTHETIC
                    adopt_settings(settings.PORTAL_URL)
                case verb:
                    decide(verb, article, admin, note=f"Note {step}.")
        events()
        for publication in Publication.objects.all():
            last = publication.events.order_by("number").last()
            shown = Publication.objects.visible().filter(pk=publication.pk).first()
            words = shown.manuscript.digest if shown and shown.manuscript else ""
            assert (last.digest if last else "") == words
            if last:
                assert (last.kind == "withdrawn") == bool(shown and shown.status == "withdrawn")
                assert (last.kind in ("withdrawn", "removed")) == (not words)


@pytest.mark.parametrize("change", [lambda all: all.update(digest=""), lambda all: all.delete()])
def test_the_database_refuses_to_change_an_event(editor, change):
    published(editor)
    with pytest.raises(IntegrityError), transaction.atomic():
        change(PublicationEvent.objects.all())

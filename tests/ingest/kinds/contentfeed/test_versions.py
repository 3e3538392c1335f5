import json
from datetime import timedelta

import pytest
from django.utils import timezone
from msgspec import Raw
from msgspec.structs import replace

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import Decision, Manuscript, Publication
from editorial.roles import OPERATOR
from ingest.kinds.contentfeed import step2_parse
from ingest.kinds.contentfeed.models import VersionDetails
from ingest.kinds.contentfeed.sandbox.schema import FICTION, REPORTING, Source
from ingest.models import Alert, Connection
from ingest.setup.connections import start_snapshot
from tests.feeds import connect_feed, public_ids, stored, sync
from tests.newsroom import correction_notes, decide, withdrawal_note


@pytest.fixture
def story(feed):
    story = feed.newsroom.publish()
    assert sync().caught_up
    assert public_ids() == {story.id}
    return story


def test_release_to_the_feed_is_not_approval(feed):
    story = feed.newsroom.release()
    sync()
    assert (stored(story).state, public_ids()) == ("private", set())
    feed.newsroom.approve(story.id)
    sync()
    assert public_ids() == {story.id}
    assert Manuscript.objects.count() == 1


def test_an_embargo_ends_with_no_new_version(feed, monkeypatch):
    story, lifts = feed.newsroom.release(), timezone.now() + timedelta(hours=1)
    feed.newsroom.approve(story.id, embargo=lifts)
    sync()
    assert (stored(story).state, public_ids()) == ("scheduled", set())
    monkeypatch.setattr(timezone, "now", lambda: lifts)
    sync()
    assert public_ids() == {story.id}


def test_a_correction_keeps_the_address_and_dates_its_note(feed, story):
    path = Publication.objects.get().path
    feed.newsroom.correct(story.id, "The score was wrong.", title="A new headline")
    sync()
    feed.newsroom.approve(story.id)
    sync()
    publication = Publication.objects.public().get()
    assert (publication.path, publication.manuscript.title) == (path, "A new headline")
    assert correction_notes(publication) == ["The score was wrong."]


def test_a_correction_in_review_takes_the_story_down_without_a_notice(feed, story):
    feed.newsroom.correct(story.id, "Not approved yet.", review=True)
    sync()
    publication = Publication.objects.get()
    assert (publication.status, len(publication.record)) == ("unavailable", 1)


def test_an_older_version_never_undoes_a_retraction(feed, story):
    feed.newsroom.retract(story.id, "It never happened.")
    sync()
    feed.newsroom.replay(story)
    sync()
    assert withdrawal_note(Publication.objects.notices().get()) == "It never happened."


def test_a_story_retracted_before_we_saw_it_was_never_public(feed):
    sync()
    story = feed.newsroom.publish()
    feed.newsroom.retract(story.id)
    sync()
    assert (stored(story).state, Publication.objects.count()) == ("withdrawn", 0)


def test_a_retry_stores_nothing_new(feed, story):
    feed.newsroom.replay(story)
    sync()
    assert (Decision.objects.count(), Alert.objects.count(), public_ids()) == (1, 0, {story.id})


@pytest.mark.parametrize("breach", ["contradict", "reuse_decision"])
def test_a_conflict_keeps_both_copies_until_an_editor_keeps_the_first(feed, story, editor, breach):
    other = getattr(feed.newsroom, breach)(story.id)
    assert sync().caught_up
    article = stored(story)
    assert (article.state, public_ids()) == ("conflict", set())
    assert article.conflicting.manuscript.title == other.title
    assert story.id in Alert.objects.open().get().cause
    decide(verbs.keep, article, editor)
    feed.newsroom.replay(other)
    sync()
    assert Publication.objects.public().get().manuscript.title == story.title
    assert not Alert.objects.open().exists()


def test_a_newer_valid_version_ends_a_conflict(feed, story):
    feed.newsroom.contradict(story.id)
    sync()
    feed.newsroom.correct(story.id, title="Settled")
    sync()
    assert Publication.objects.public().get().manuscript.title == "Settled"


def test_a_retraction_outranks_a_conflict_and_a_hold(feed, story, editor):
    decide(verbs.hold, stored(story), editor)
    feed.newsroom.contradict(story.id, status="retracted")
    sync()
    assert Publication.objects.get().status == "withdrawn"
    decide(verbs.keep, stored(story), editor)
    assert Publication.objects.get().status == "withdrawn"


def test_our_withdrawal_outlasts_newer_versions(feed, story, editor):
    decide(verbs.withdraw, stored(story), editor, note="We doubt it.")
    feed.newsroom.correct(story.id, "The publisher's own note.")
    sync()
    assert (stored(story).attention, public_ids()) == ("newer", set())
    decide(verbs.reinstate, stored(story), editor, note="It checks out.")
    notes = correction_notes(Publication.objects.public().get())
    assert notes == ["It checks out.", "The publisher's own note."]


def test_editors_cannot_publish_what_the_publisher_keeps_private(feed, editor):
    story = feed.newsroom.release()
    sync()
    with pytest.raises(Refused, match="Only the publisher"):
        decide(verbs.publish, stored(story), editor)
    decide(verbs.withdraw, stored(story), editor, note="No.")
    decide(verbs.reinstate, stored(story), editor, note="Yes.")
    assert public_ids() == set()


def test_the_feed_cannot_bring_back_an_erased_article(feed, story, admin):
    decide(verbs.erase, stored(story), admin)
    feed.newsroom.correct(story.id)
    assert sync().caught_up
    assert [manuscript.body for manuscript in Manuscript.objects.all()] == [""]
    assert (VersionDetails.objects.get().details, public_ids()) == ({}, set())


def test_availability_is_per_feed_and_the_highest_version_governs(feed, story):
    feed.add_feed("second")
    connect_feed(feed, "second", "second")
    sync("second")
    assert (Decision.objects.count(), Alert.objects.count()) == (1, 0)
    feed.cover(players=["nobody"])
    sync()
    assert public_ids() == {story.id}
    feed.newsroom.make_private(story.id)
    sync("second")
    assert public_ids() == set()


@pytest.mark.parametrize("change", ["renamed", "reordered"])
@pytest.mark.parametrize("through", ["changes", "snapshot", "one page"])
def test_other_players_under_the_same_text_and_decision_are_no_conflict(feed, change, through):
    sync()
    story = feed.newsroom.publish()
    if through != "one page":
        sync()
    first, second = story.entity_refs.athletes
    athletes = (
        (replace(first, name="A New Name"), second) if change == "renamed" else (second, first)
    )
    feed.newsroom.reuse_decision(
        story.id, entity_refs=replace(story.entity_refs, athletes=athletes)
    )
    if through == "snapshot":
        start_snapshot(connection=Connection.objects.get(), by=OPERATOR)
    sync()
    tags = Publication.objects.public().get().manuscript.tags
    assert [tag["name"] for tag in tags[1:]] == [athlete.name for athlete in athletes]
    feed.newsroom.reuse_decision(story.id)
    sync()
    assert stored(story).state == "conflict"


@pytest.mark.parametrize(("issue", "state"), [("publish", "public"), ("release", "private")])
def test_each_feed_may_have_its_own_distribution_decision(feed, issue, state):
    story = getattr(feed.newsroom, issue)()
    feed.add_feed("second")
    connect_feed(feed, "second", "second")
    sync()
    sync("second")
    assert (stored(story).state, Decision.objects.count()) == (state, 1)


def test_an_equal_version_that_differs_only_in_its_source_is_a_conflict(feed, story):
    feed.newsroom.contradict(story.id, source=replace(story.source, revision=2))
    sync()
    assert stored(story).state == "conflict"


def test_a_fingerprint_is_what_the_first_release_stored(examples):
    page = json.loads((examples / "contentfeed/changes-public-decision.json").read_text())
    [read] = step2_parse.read([Raw(json.dumps(page["items"][0]))], "org_example", "feed_example")
    assert (
        read.sent.fingerprint == "08373dbe79f82eb1dd1460b42b7347f7a5f35bf7c0f5188e329727ebeb7b4635"
    )


def test_synthetic_articles_show_only_by_a_setting(feed, settings):
    story = feed.newsroom.publish(synthetic=True)
    sync()
    assert not Publication.objects.visible().exists()
    settings.PORTAL_SHOW_SYNTHETIC = True
    assert public_ids() == {story.id}


def notes():
    return correction_notes(Publication.objects.public().get())


def test_a_note_is_shown_once_however_it_arrives(feed, story):
    feed.newsroom.reuse_decision(story.id, correction_note="The score was wrong.")
    sync()
    assert notes() == ["The score was wrong."]
    feed.newsroom.correct(story.id, "The score was wrong.", title="Reworded")
    sync()
    assert notes() == ["The score was wrong."]


@pytest.mark.parametrize("held", [True, False], ids=["during a hold", "within one page"])
def test_a_note_that_a_later_version_replaced_still_reaches_readers(feed, story, editor, held):
    if held:
        decide(verbs.hold, stored(story), editor)
    for note in "The score was wrong.", "So was the date.", None:
        feed.newsroom.correct(story.id, note)
        if held:
            sync()
    if held:
        decide(verbs.lift, stored(story), editor)
    sync()
    assert notes() == ["The score was wrong.", "So was the date."]
    feed.newsroom.correct(story.id, "So was the date.")
    sync()
    assert notes() == ["The score was wrong.", "So was the date."]


@pytest.mark.parametrize("why", ["private", "embargoed", "contested", "borrowed", "retracted"])
def test_a_replaced_note_without_a_standing_approval_stays_unseen(feed, story, editor, why):
    decide(verbs.hold, stored(story), editor)
    newsroom, note = feed.newsroom, "Not for readers."
    if why == "contested":
        newsroom.contradict(story.id, correction_note=note)
    elif why == "borrowed":
        newsroom.reuse_decision(story.id, title="Unapproved", correction_note=note)
    else:
        newsroom.correct(story.id, note, review=why != "retracted")
    if why == "embargoed":
        newsroom.approve(story.id, embargo=timezone.now() + timedelta(days=1))
    elif why == "retracted":
        newsroom.retract(story.id)
    newsroom.correct(story.id, "The score was wrong.", review=True)
    newsroom.approve(story.id)
    sync()
    decide(verbs.lift, stored(story), editor)
    assert notes() == ["The score was wrong."]


def test_a_contested_version_never_governs_in_a_third_copy(feed, story, editor):
    feed.newsroom.reuse_decision(story.id)
    sync()
    decide(verbs.keep, stored(story), editor)
    delivery = replace(story.publisher_delivery, publication_decision_id="another")
    feed.newsroom.contradict(story.id, publisher_delivery=delivery)
    sync()
    assert stored(story).state == "conflict"


def test_a_conflict_is_alerted_even_if_the_poll_then_fails(feed, story):
    feed.page_size = 1
    feed.newsroom.contradict(story.id)
    feed.newsroom.publish()
    feed.refuse("service_unavailable", after=1)
    assert not sync().caught_up
    assert Alert.objects.open().get().code == "conflict"


def test_a_publication_never_mixes_fiction_with_fact(feed):
    story = feed.newsroom.publish(synthetic=True, title="Invented", correction_note="Invented too.")
    sync()
    real = {"synthetic": False, "rights": REPORTING, "source": Source("api-tennis", "1", 1)}
    feed.newsroom.correct(story.id, None, title="Reported", **real)
    sync()
    assert (Publication.objects.public().get().slug, notes()) == ("reported", [])
    feed.newsroom.correct(story.id, None, synthetic=True, rights=FICTION, source=None)
    sync()
    assert Publication.objects.visible().get().status == "unavailable"
    feed.newsroom.retract(story.id)
    sync()
    assert Publication.objects.visible().get().status == "withdrawn"

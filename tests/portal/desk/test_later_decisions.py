"""What becomes of schedules, approvals and notes when other decisions follow them."""

from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from editorial.decisions import verbs
from editorial.models import AuditEntry, Publication, Site
from editorial.publishing import publications
from tests.ingest.kinds.tokens.fixtures import received, work
from tests.newsroom import correction_notes, decide, published, write
from tests.portal.desk.pages import Desk, live_titles, text

LATER = datetime(2097, 7, 1, 8, tzinfo=UTC)


@pytest.fixture
def come_due(monkeypatch, settings):
    """Pass the scheduled time, with no worker."""
    settings.SESSION_COOKIE_AGE = 10**10
    return lambda: monkeypatch.setattr(timezone, "now", lambda: LATER + timedelta(minutes=5))


@pytest.fixture
def desk(editor, come_due):
    return Desk(editor)


def notes():
    return correction_notes(Publication.objects.get())


@pytest.mark.parametrize("held", [False, True])
@pytest.mark.parametrize("overdue", [False, True])
def test_rejecting_an_item_ends_its_earlier_approval(
    service, token, editor, come_due, held, overdue
):
    item, article = received(service, token)
    if held:
        decide(verbs.hold, article, editor)
    decide(verbs.publish, article, editor, at=None if held else LATER)
    write("Edited", article=article)
    if overdue:
        come_due()
    decide(verbs.reject, article, editor)
    come_due()
    publications.derive_and_store([article.pk])
    work(token)
    assert (article.state, item.status, live_titles()) == ("rejected", "rejected", [])


def test_a_rejection_that_the_first_release_left_scheduled_can_be_given_again(desk, editor):
    article = write()
    decide(verbs.publish, article, editor, at=LATER)
    edit = write("Edited", article=article).latest
    article.decisions.create(manuscript=edit, digest=edit.digest, verdict="reject", editor=editor)
    publications.derive_and_store([article.pk])
    desk.decide(article, "reject")
    assert (article.state, article.due_at) == ("rejected", None)


@pytest.mark.parametrize("overdue", [False, True])
def test_a_cancelled_schedule_never_runs_and_its_words_wait_again(desk, editor, come_due, overdue):
    article = published(editor)
    write("Harbour closes", article=article)
    decide(verbs.publish, article, editor, at=LATER)
    if overdue:
        come_due()
    desk.decide(article, "cancel")
    come_due()
    publications.derive_and_store([article.pk])
    assert (article.attention, article.due_at, live_titles()) == (
        "review",
        None,
        ["Harbour reopens"],
    )


def test_an_overdue_schedule_is_blamed_on_the_worker_and_can_be_moved(desk, editor, come_due):
    article = write()
    decide(verbs.publish, article, editor, at=LATER)
    come_due()
    assert "was due on 1 Jul 2097 at 08:00 UTC, but the worker" in text(desk.review(article))
    desk.decide(article, "schedule", day="2097-07-02", time="08:00")
    assert (article.state, live_titles()) == ("scheduled", [])


def test_a_schedule_that_has_run_overtakes_the_page_that_showed_it(desk, editor, come_due):
    article = write()
    decide(verbs.publish, article, editor, at=LATER)
    write("Edited", article=article)
    page = desk.ask(article, "reject")
    come_due()
    publications.carry_out_due()
    refused = desk.confirm(page)
    assert refused.status_code == 409
    assert "Readers have manuscript 1" in text(refused)


@pytest.mark.parametrize(("hour", "zone"), [(0, "BST"), (1, "GMT")])
def test_a_time_in_the_repeated_hour_has_its_zone(desk, editor, hour, zone):
    Site.objects.update(time_zone="Europe/London")
    article = write()
    decide(verbs.publish, article, editor, at=datetime(2097, 10, 27, hour, 30, tzinfo=UTC))
    assert f"27 Oct 2097 at 01:30 {zone}" in text(desk.review(article))
    assert f"27 Oct 2097, 01:30 {zone}" in text(desk.get("/desk/?tab=scheduled"))


@pytest.mark.parametrize("edit", ["waiting", "rejected", "scheduled"])
def test_reinstating_brings_back_the_last_approved_words(desk, editor, edit):
    article = published(editor)
    write("Harbour closes", article=article)
    if edit != "waiting":
        options = {"at": LATER} if edit == "scheduled" else {}
        decide(verbs.publish if options else verbs.reject, article, editor, **options)
    desk.decide(article, "withdraw", note="In doubt.")
    desk.decide(article, "reinstate", note="It stands.")
    assert (live_titles(), article.due_at) == (["Harbour reopens"], None)
    assert article.attention == ("" if edit == "rejected" else "review")


def test_a_second_approver_is_needed_only_for_new_words(desk, editor):
    article = published(editor, author=editor)
    desk.decide(article, "withdraw", note="In doubt.")
    Site.objects.update(second_approver=True)
    write("Harbour closes", article=article, author=editor)
    assert {"reinstate", "republish"} & set(desk.offers(article)) == {"reinstate"}
    assert "another editor must approve" in text(desk.review(article))


def test_corrections_approved_during_a_hold_keep_their_notes(desk, editor):
    article = published(editor)
    desk.decide(article, "hold")
    for title, note in ("190 euros", "It was 190."), ("On Monday", "And Monday."), ("Typo", ""):
        write(title, article=article)
        decide(verbs.publish, article, editor, note=note)
    page = desk.ask(article, "lift")
    assert page.context["notes"] == ["It was 190.", "And Monday."]
    desk.confirm(page)
    assert (live_titles(), notes()) == (["Typo"], ["It was 190.", "And Monday."])


def test_a_scheduled_correction_published_early_keeps_its_note(desk, editor):
    article = published(editor)
    write("190 euros", article=article)
    decide(verbs.publish, article, editor, at=LATER, note="It was 190.")
    desk.decide(article, "publish")
    assert notes() == ["It was 190."]


def test_the_history_and_the_audit_log_call_a_correction_a_correction(desk, editor):
    article = write()
    decide(verbs.publish, article, editor, note="Lawyers agree.")
    page = text(desk.decide(article, "correct", note="It was Monday."))
    assert "Correction approved For readers: It was Monday." in page
    assert "Approved for publication For staff: Lawyers agree." in page
    assert AuditEntry.objects.latest("pk").wording == "Correction approved"

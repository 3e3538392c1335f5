from datetime import timedelta

import pytest
from django.utils import timezone

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.models import Site
from editorial.publishing import publications
from ingest.kinds.tokens import verbs as token_verbs
from ingest.kinds.tokens.models import Item
from tests.ingest.kinds.tokens.fixtures import (
    alerts,
    article_of,
    connect,
    due_in,
    elapse,
    received,
    sync,
    work,
)
from tests.newsroom import decide, published, write


@pytest.mark.parametrize(("verb", "status"), [(verbs.publish, "used"), (verbs.reject, "rejected")])
def test_a_decision_wakes_the_token_and_its_answer_precedes_the_pull(
    service, token, editor, verb, status
):
    item, article = received(service, token)
    following = service.offer("The next one")
    decide(verb, article, editor)
    work(token)
    assert (item.status, item.sends, following.sends) == (status, 1, 1)
    assert [request.method for request in service.requests] == ["GET", "POST", "GET"]
    assert not any(request.query for request in service.requests)


def test_a_scheduled_item_is_confirmed_only_once_it_is_live(service, token, editor, monkeypatch):
    item, article = received(service, token)
    later = timezone.now() + timedelta(minutes=5)
    decide(verbs.publish, article, editor, at=later)
    assert sync(token).summary == "Waiting on a schedule (1 item)."
    assert service.answers == []
    monkeypatch.setattr(timezone, "now", lambda: later)
    publications.carry_out_due()
    work(token)
    assert item.status == "used"


def test_a_held_item_is_confirmed_only_once_it_is_live(service, token, editor):
    item, article = received(service, token)
    decide(verbs.hold, article, editor)
    decide(verbs.publish, article, editor)
    assert sync(token).summary == "Waiting on a hold (1 item)."
    assert service.answers == []
    decide(verbs.lift, article, editor)
    work(token)
    assert item.status == "used"


def test_an_item_that_was_live_for_a_moment_is_still_confirmed(service, token, editor):
    item, article = received(service, token)
    decide(verbs.publish, article, editor)
    decide(verbs.withdraw, article, editor, note="Wrong.")
    work(token)
    assert item.status == "used"


def test_rejecting_an_edit_of_a_live_item_does_not_reject_the_item(service, token, editor):
    item, article = received(service, token)
    decide(verbs.publish, article, editor)
    decide(verbs.reject, write("Second thoughts", article=article), editor)
    work(token)
    assert service.answers == [f"{item.id}/confirm"]


def test_a_rejected_item_cannot_be_published_afterwards(service, token, editor):
    _, article = received(service, token)
    decide(verbs.reject, article, editor)
    with pytest.raises(Refused):
        decide(verbs.publish, article, editor)


@pytest.mark.parametrize(("live", "status"), [(False, "rejected"), (True, "used")])
def test_an_erased_item_frees_its_token_and_loses_its_raw_copy(service, token, admin, live, status):
    item, article = received(service, token)
    if live:
        decide(verbs.publish, article, admin)
    decide(verbs.erase, article, admin)
    work(token)
    assert item.status == status
    item.status = "reserved"
    sync(token)
    assert Item.objects.get().raw == ""


def test_other_articles_wake_no_token(service, token, editor):
    received(service, token)
    published(editor)
    assert due_in(token) > 800


def test_a_failing_answer_is_retried_within_seconds_and_nothing_is_pulled(service, token, editor):
    item, article = received(service, token)
    decide(verbs.publish, article, editor)
    service.fail(503, times=7, method="POST")
    service.garble(method="POST")
    service.lose_reply(method="POST")
    for _ in range(9):
        work(token)
        assert due_in(token) <= 15
        elapse(15)
    assert (len(service.answers), len(service.pulls)) == (9, 1)
    assert Item.objects.troubled().count() == 1
    assert "failing" in alerts(token)
    work(token)
    assert (item.status, Item.objects.get().outcome) == ("used", "arrived")
    assert not Item.objects.troubled().exists()
    assert not alerts(token)


def test_one_failing_answer_keeps_no_other_waiting(service, batch_token, editor):
    first, second = service.offer("Grips"), service.offer("Serves")
    sync(batch_token)
    for item in (first, second):
        decide(verbs.publish, article_of(item), editor)
    service.fail(500, times=99, path=first.id)
    sync(batch_token)
    sync(batch_token)
    assert (first.status, second.status) == ("reserved", "used")


def test_an_answer_outlasts_a_pause(service, token, editor):
    item, article = received(service, token)
    decide(verbs.publish, article, editor)
    service.fail(401)
    work(token)
    assert token.paused
    work(connect(service))
    assert item.status == "used"


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (404, b""),
        (409, {"error": {"code": "CONFLICT", "message": "Gone."}}),
        (200, {"ok": False}),
        (200, {"ok": True, "item": {"status": "rejected"}}),
    ],
)
def test_a_refused_answer_is_alerted_and_blocks_nothing(service, token, editor, status, body):
    item, article = received(service, token)
    item.status = "abandoned"
    following = service.offer("The next one")
    decide(verbs.publish, article, editor)
    service.fail(status, body, method="POST")
    work(token)
    assert item.id in alerts(token)["refused"]
    assert (len(service.answers), following.sends, article_of(item).state) == (1, 1, "public")
    token_verbs.dismiss(item=Item.objects.troubled().get(), editor=editor)
    assert not alerts(token)


def test_an_item_that_comes_again_is_answered_again_and_not_stored_again(service, token, editor):
    item, article = received(service, token)
    decide(verbs.publish, article, editor)
    service.fail(404, method="POST")
    work(token)
    assert (item.status, item.sends) == ("used", 2)
    assert Item.objects.get().deliveries == 2
    assert article.manuscripts.count() == 1
    assert not alerts(token)


def test_a_service_that_refuses_and_resends_is_not_asked_in_a_loop(service, token, editor):
    _, article = received(service, token)
    decide(verbs.publish, article, editor)
    service.fail(400, times=99, method="POST")
    for _ in range(3):
        work(token)
    assert (len(service.pulls), len(service.answers)) == (2, 2)


@pytest.mark.parametrize("id", ["a/b", "../latest?next=true#", "50% é", "x" * 200])
def test_an_odd_id_stays_inside_its_place_in_the_path(service, token, editor, id):
    item = service.offer("Grips", id=id)
    sync(token)
    decide(verbs.publish, article_of(item), editor)
    work(token)
    assert item.status == "used"


def test_nothing_is_confirmed_while_the_site_is_closed(service, token, editor):
    item, article = received(service, token)
    Site.objects.update(closed=True)
    decide(verbs.publish, article, editor)
    sync(token)
    assert service.answers == []
    Site.objects.update(closed=False)
    sync(token)
    assert item.status == "used"


@pytest.mark.parametrize(
    ("status", "body", "outcome"),
    [(204, b"", "arrived"), (200, {"error": {"code": "NOT_FOUND", "message": "No."}}, "refused")],
)
def test_an_answer_without_a_receipt_blocks_nothing(service, token, editor, status, body, outcome):
    _, article = received(service, token)
    decide(verbs.publish, article, editor)
    service.fail(status, body, method="POST")
    service.fail(200, {"available": False}, method="GET")
    assert sync(token).caught_up
    assert Item.objects.get().outcome == outcome


def test_even_a_short_token_is_not_quoted_back(db, service):
    token = connect(service, secret="ctk_a")
    service.fail(404, {"error": {"code": "NOT_FOUND", "message": "Unknown token ctk_a."}})
    assert "Unknown token [token]." in sync(token).summary

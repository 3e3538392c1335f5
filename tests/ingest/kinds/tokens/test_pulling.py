import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django import db

from editorial.decisions import verbs
from editorial.models import Article, AuditEntry, Publication
from ingest.kinds.tokens import parsing
from ingest.kinds.tokens.models import Item
from ingest.models import Connection, Run
from ingest.monitoring.health import health
from ingest.schedule import polling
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
from tests.newsroom import decide

LOSSES = {
    "lost": lambda service: service.lose_reply(),
    "cut short": lambda service: service.cut_short(),
    "garbled": lambda service: service.garble(),
    "bad gateway": lambda service: service.fail(502, "<h1>Bad gateway</h1>"),
    "no item": lambda service: service.fail(200, {"available": True}),
}


def test_an_item_becomes_an_unpublished_article_that_awaits_review(service, token):
    _, article = received(service, token)
    assert (article.origin, article.source, article.state) == ("token", "guides", "review")
    assert article.latest.ai_assisted
    assert not Publication.objects.exists()
    assert service.answers == []


def test_nothing_new_is_no_failure(service, token):
    assert sync(token) == polling.PollResult("Nothing new.")
    assert due_in(token) > 800


def test_a_slow_editor_never_costs_an_item(service, token):
    item, _ = received(service, token)
    service.offer("The next one")
    for _ in range(5):
        elapse(900)
        work(token)
        assert sync(token).caught_up
    assert (item.status, item.sends, len(service.pulls)) == ("reserved", 1, 1)
    assert health(token).reason == "Waiting on a decision (1 item)."


@pytest.mark.parametrize("lose", LOSSES.values(), ids=LOSSES)
def test_a_lost_pull_is_retried_only_at_the_next_interval(service, token, lose):
    item = service.offer("Grips")
    lose(service)
    work(token)
    assert due_in(token) > 800
    elapse(600)
    polling.wake(token)
    work(token)
    assert len(service.pulls) == 1
    assert 200 < due_in(token) <= 300
    elapse(301)
    work(token)
    assert article_of(item).state == "review"
    assert len(service.pulls) == 2


def test_sync_retries_a_lost_pull_at_once(service, token):
    service.offer("Grips")
    service.lose_reply()
    assert not sync(token).caught_up
    assert sync(token).summary == "Received 1 item. Waiting on a decision (1 item)."


def test_a_second_lost_pull_is_alerted_before_a_third_can_cost_the_item(service, token):
    service.offer("Grips")
    service.lose_reply(times=2)
    sync(token)
    assert not alerts(token)
    sync(token)
    assert "2 pulls in a row" in alerts(token)["lost"]
    sync(token)
    assert not alerts(token)


def test_a_pull_that_never_left_is_not_a_send(service, token):
    service.stop()
    work(token)
    assert token.failures == 1
    assert due_in(token) < 10


def test_retry_after_holds_even_sync(service, token):
    service.fail(429, headers={"Retry-After": "120"})
    assert not sync(token).caught_up
    assert not sync(token).caught_up
    assert len(service.pulls) == 1
    elapse(120 + polling.MOST_JITTER)
    work(token)
    assert len(service.pulls) == 2


def test_an_unknown_token_is_alerted_and_a_right_one_works_at_once(service, db):
    token = connect(service, secret="ctk_mistyped")
    work(token)
    assert "Unknown content token." in alerts(token)["failing"]
    service.offer("Grips")
    work(connect(service))
    assert Article.objects.count() == 1
    assert not alerts(token)


def test_the_raw_item_is_kept_even_if_reading_it_fails(service, token, monkeypatch):
    item = service.offer("Grips")
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "parse", lambda *_: 1 / 0)
        assert not sync(token).caught_up
    assert "Grips" in Item.objects.get().raw
    sync(token)
    assert (article_of(item).state, item.sends) == ("review", 1)


def test_a_batch_is_pulled_again_only_when_all_of_it_is_answered(service, batch_token, editor):
    first, second = service.offer("Grips", rule="Kit"), service.offer("Serves", rule="Coaching")
    sync(batch_token)
    assert {(item.rule, item.deliveries) for item in Item.objects.all()} == {
        ("Kit", 1),
        ("Coaching", 1),
    }
    third = service.offer("Trains")
    decide(verbs.publish, article_of(first), editor)
    work(batch_token)
    assert (first.status, second.sends, third.sends) == ("used", 1, 0)
    decide(verbs.reject, article_of(second), editor)
    work(batch_token)
    assert (second.status, third.sends) == ("rejected", 1)


@pytest.mark.parametrize("batch", [True, False])
def test_a_rule_brings_only_its_own_items(service, db, batch):
    other, _ = service.offer("Serves", rule="Coaching"), service.offer("Grips", rule="Kit & più")
    sync(connect(service, batch=batch, rule="Kit & più"))
    assert [article.latest.title for article in Article.objects.all()] == ["Grips"]
    assert other.sends == 0


def test_an_item_twice_in_one_reply_is_stored_once(service, batch_token):
    service.offer("Grips", id="twin")
    service.offer("Grips", id="twin")
    sync(batch_token)
    assert Article.objects.count() == Item.objects.count() == 1


def test_two_tokens_may_use_the_same_item_id(service, token, editor):
    secret = service.issue()
    ours, theirs = service.offer("Grips"), service.offer("Serves", token=secret)
    other = connect(service, "other", secret)
    sync(token)
    sync(other)
    decide(verbs.publish, Article.objects.get(source="other"), editor)
    sync(token)
    sync(other)
    assert (ours.id, ours.status, theirs.status) == (theirs.id, "reserved", "used")


@pytest.mark.parametrize("lost", [False, True])
def test_two_passes_at_once_spend_one_send(transactional_db, service, lost):
    token, item, queued = connect(service), service.offer("Grips"), threading.Event()
    hold = service.hold()
    service._faults[-1].silent = lost

    def run(progress):
        try:
            connection = Connection.objects.get(pk=token.pk)
            connection.by_hand = True
            return polling.run(connection, progress).caught_up
        finally:
            db.connection.close()

    with ThreadPoolExecutor() as pool:
        first = pool.submit(run, lambda line: None)
        hold.wait()
        second = pool.submit(run, lambda line: queued.set())
        assert queued.wait(30)
        hold.release()
    assert first.result() is second.result() is (not lost)
    assert item.sends == 1


def test_the_token_id_is_stored_and_logged_nowhere(service, token, editor, caplog):
    caplog.set_level("INFO", logger="ingest")
    echo = {"error": {"code": "NOT_FOUND", "message": f"No /v1/content-tokens/{service.token}"}}
    service.fail(404, echo)
    sync(token)
    _, article = received(service, token)
    service.offer("Spoilt").fields.update(rendered=None, link=service.token)
    decide(verbs.publish, article, editor)
    service.fail(409, echo, method="POST")
    sync(token)
    sync(token)
    rows = [Connection.objects, Item.objects, Run.objects, token.alerts]
    kept = str([list(table.values()) for table in rows])
    assert kept.count("[token]") >= 4
    assert service.token not in kept + caplog.text


def test_a_pull_that_may_have_cost_an_item_is_written_down(service, token):
    service.offer("Given up")
    service.offer("The next one")
    service.lose_reply(times=3)
    assert [sync(token).caught_up for _ in range(4)] == [False, False, False, True]
    assert "3 pulls" in AuditEntry.objects.get(action__contains="abandoned").detail

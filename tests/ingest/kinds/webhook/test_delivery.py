import json
import threading
import zipfile

import pytest
from django.db import connection as database
from standardwebhooks import Webhook, WebhookVerificationError

from editorial.decisions import verbs
from editorial.errors import Refused
from editorial.roles import OPERATOR
from ingest.kinds.webhook import delivery
from ingest.kinds.webhook.sandbox import WebhookReceiver
from ingest.kinds.webhook.verbs import send_again
from ingest.monitoring.health import health
from ingest.schedule import polling
from ingest.setup import connections
from portal.maintenance.reopen import reopen
from portal.signing.appending import sign
from tests.editorial.public.surfaces import configure
from tests.ingest.kinds.webhook.helpers import is_due, numbers, sync
from tests.newsroom import decide, published, write
from tests.processes import KEY

ERASE_ONE = """
from django.contrib.auth.models import User
from tests.newsroom import decide, published, verbs
admin = User.objects.create_superuser("admin")
decide(verbs.erase, published(admin, "Zanzibar"), admin)
"""


def publish(editor, count):
    return [published(editor, f"Story {number}") for number in range(count)]


def test_each_event_is_posted_in_order_and_signed_as_the_standard_says(webhook, receiver, admin):
    story = published(admin)
    write("Harbour reopens today", article=story)
    decide(verbs.publish, story, admin, note="It was today.")
    decide(verbs.hold, story, admin)
    decide(verbs.lift, story, admin)
    decide(verbs.withdraw, story, admin, note="It was wrong.")
    decide(verbs.erase, story, admin)
    assert sync(webhook).summary == "Delivered 6 events, from 1 to 6."

    bodies = [Webhook(receiver.secret).verify(r.body, dict(r.headers)) for r in receiver.requests]
    kinds = ["published", "corrected", "removed", "returned", "withdrawn", "removed"]
    assert [body["type"] for body in bodies] == [f"article.{kind}" for kind in kinds]
    assert [body["data"]["number"] for body in bodies] == [1, 2, 3, 4, 5, 6]
    assert all(body["timestamp"] == body["data"]["at"] for body in bodies)
    first = receiver.requests[0]
    assert (first.path, first.param("zone")) == ("/purge", "news")
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 6
    with pytest.raises(WebhookVerificationError):
        Webhook(WebhookReceiver().secret).verify(first.body, dict(first.headers))


def test_a_new_webhook_starts_at_the_present_and_a_new_secret_keeps_its_place(receiver, editor):
    settings = {"kind": "webhook", "name": "cdn", "url": receiver.url, "by": OPERATOR}
    publish(editor, 2)
    webhook = connections.connect(secret=WebhookReceiver().secret, **settings)
    publish(editor, 1)
    assert "401" in sync(webhook).summary
    assert not webhook.paused
    connections.connect(secret=receiver.secret, **settings)
    assert sync(webhook).caught_up
    assert numbers(receiver) == [3]


@pytest.mark.parametrize(
    "secret", ["hunter2", "whsec_", "whsec_c2hvcnQ=", "A" * 44, "whsec_" + "!" * 44]
)
def test_a_secret_that_is_no_key_is_refused_with_how_to_make_one(db, secret):
    with pytest.raises(Refused, match="openssl rand"):
        connections.connect(
            kind="webhook", name="cdn", url="http://127.0.0.1/", secret=secret, by=OPERATOR
        )


def test_a_lost_reply_repeats_that_message_alone_under_its_id(webhook, receiver, editor):
    publish(editor, 3)
    receiver.lose_reply(after=1)
    assert sync(webhook).summary.startswith("Event 2 was not delivered.")
    assert sync(webhook).caught_up
    assert numbers(receiver) == [1, 2, 2, 3]
    assert receiver.requests[1].headers["webhook-id"] == receiver.requests[2].headers["webhook-id"]
    assert webhook.requests_today == 4


def test_it_is_due_as_soon_as_there_is_an_event(webhook, editor):
    sync(webhook)
    assert not is_due(webhook)
    publish(editor, 1)
    assert is_due(webhook)
    sync(webhook)
    assert not is_due(webhook)


def test_a_dead_receiver_backs_off_alerts_and_catches_up(webhook, receiver, editor, monkeypatch):
    monkeypatch.setattr(delivery, "BATCH", 2)
    publish(editor, 5)
    receiver.fail(503, times=99, after=1)
    for _ in range(polling.ATTEMPT_LIMIT):
        assert not webhook.alerts.open()
        assert not sync(webhook).caught_up
    assert not is_due(webhook)
    report = health(webhook)
    assert (report.state, report.details["Events waiting"]) == ("failing", 4)
    assert report.alerts[0].cause.startswith("Event 2 was not delivered. The service answered 503")

    receiver.recover()
    assert sync(webhook).caught_up
    assert numbers(receiver) == [1, 2, 3, 4, 5]
    assert (health(webhook).state, health(webhook).alerts) == ("healthy", [])


def test_a_redirect_is_no_delivery_and_410_pauses_it(webhook, receiver, editor):
    publish(editor, 1)
    receiver.redirect()
    assert not sync(webhook).caught_up
    receiver.fail(410)
    sync(webhook)
    assert "410 Gone" in webhook.paused
    assert webhook.alerts.open()
    connections.resume(connection=webhook, by=OPERATOR)
    sync(webhook)
    assert numbers(receiver) == [1]


def test_sending_again_during_a_delivery_is_not_lost(transactional_db, webhook, receiver, editor):
    publish(editor, 2)
    sync(webhook)
    publish(editor, 1)
    hold = receiver.hold()
    thread = threading.Thread(target=lambda: (sync(webhook), database.close()))
    thread.start()
    hold.wait()
    decide(verbs.withdraw, published(editor), editor, note="A receiver that hangs delays nobody.")
    send_again(connection=webhook, first=2, by=OPERATOR)
    hold.release()
    thread.join()
    assert numbers(receiver) == [1, 2, 3, 2, 3, 4, 5]


def test_a_restored_site_is_silent_until_it_reopens_and_then_says_so(webhook, receiver, editor):
    publish(editor, 1)
    sign()
    sync(webhook)
    configure(closed=True)
    publish(editor, 1)
    assert not is_due(webhook)
    assert not sync(webhook).caught_up

    log = reopen(without=(), progress=print)
    assert is_due(webhook)
    sync(webhook)
    sync(webhook)
    _, restored, later = receiver.accepted
    assert (restored["type"], restored["purge_all"]) == ("site.restored", True)
    assert restored["data"] == {"log": log.origin, "next_event": 2}
    assert later["data"]["number"] == 2


def test_a_backup_keeps_its_place_and_what_it_owes(new_node, receiver):
    old, new = new_node(PORTAL_SECRET_KEY=KEY), new_node(PORTAL_SECRET_KEY=KEY)
    old.run("connect", "webhook", "cdn", "--url", receiver.url, input=receiver.secret)
    old.python(ERASE_ONE)
    old.run("backup", backup := old.folder / "backup.zip")
    with zipfile.ZipFile(backup) as archive:
        assert not any(b"zanzibar" in archive.read(name) for name in archive.namelist())
    new.run("restore", backup)
    new.run("reopen")
    new.run("sync", "cdn")
    types = [body["type"] for body in receiver.accepted]
    assert types == ["site.restored", "article.published", "article.removed"]
    assert "/articles/zanzibar/" in json.dumps(receiver.accepted[-1]["purge"])

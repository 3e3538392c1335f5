import pytest

from ingest.models import Connection
from tests.ingest.kinds.webhook.helpers import numbers, sync
from tests.newsroom import published


@pytest.fixture(autouse=True)
def _signed_in(client, admin):
    client.force_login(admin)


def test_the_form_connects_it_and_sends_a_test(client, receiver):
    fields = {"name": "cdn", "url": receiver.url, "secret": "not a key"}
    assert "openssl rand" in client.post("/dashboard/connect/webhook/", fields).text
    fields["secret"] = receiver.secret
    page = client.post("/dashboard/connect/webhook/", fields, follow=True).text
    assert all(words in page for words in ("cdn is connected", "Send a test", "Send again"))
    assert receiver.secret not in page
    assert [body["type"] for body in receiver.accepted] == ["webhook.test"]


def test_a_failed_test_is_shown_and_tried_again_until_it_passes(client, webhook, receiver):
    receiver.fail(404)
    page = client.post(f"/dashboard/connections/{webhook.pk}/test/", follow=True).text
    assert "A test message was not delivered. The service answered 404" in page
    assert sync(webhook).summary == "The receiver accepted a test message."
    assert not Connection.objects.get().alerts.open()


def test_sending_again_goes_on_to_the_latest_event(client, webhook, receiver, editor):
    for title in "abc":
        published(editor, title)
    sync(webhook)
    address = f"/dashboard/connections/{webhook.pk}/again/"
    assert client.get(address).text.count(">Delivered<") == 3
    for wrong in ("", "0", "4", "two", "9" * 5000):
        assert client.post(address, {"first": wrong}).status_code == 200
    for _ in "double click":
        assert client.post(address, {"first": 2}).status_code == 302
    assert client.get(address).text.count(">Waiting<") == 2
    sync(webhook)
    assert numbers(receiver) == [1, 2, 3, 2, 3]

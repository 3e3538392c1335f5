"""The other tests lean on the sandbox being as unforgiving as the contract."""

import httpx
import pytest


@pytest.fixture
def api(service):
    base = f"{service.url}/v1/content-tokens/{service.token}/"
    with httpx.Client(base_url=base, trust_env=False) as client:
        yield client


def test_an_item_is_sent_three_times_and_then_abandoned(service, api):
    first, second = service.offer("Grips"), service.offer("Serves")
    sent = [api.get("latest").json()["item"] for _ in range(4)]
    assert [(item["id"], item["deliveryCount"]) for item in sent] == [
        *[(first.id, count) for count in (1, 2, 3)],
        (second.id, 1),
    ]
    assert api.post(f"items/{first.id}/confirm").status_code == 409


def test_next_rejects_the_reserved_item(service, api):
    first = service.offer("Grips")
    api.get("latest")
    assert api.get("latest?next=true").json() == {"available": False}
    assert first.status == "rejected"


def test_a_batch_holds_a_hundred_items_and_counts_a_send_for_each(service, api):
    items = [service.offer(f"Guide {number}") for number in range(101)]
    assert api.get("items").json()["count"] == 100
    assert [item.sends for item in items] == [1] * 100 + [0]


def test_what_the_contract_does_not_offer_is_refused(service, api):
    item = service.offer("Grips")
    assert api.post(f"items/{item.id}/confirm").status_code == 409
    assert api.post("items/unknown/reject").status_code == 404
    assert api.get(f"items/{item.id}/confirm").status_code == 405
    assert api.get("latest?rule=Guides").status_code == 400

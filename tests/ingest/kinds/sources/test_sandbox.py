"""The sandbox is only worth testing against if it is as strict as the contract."""

from datetime import timedelta

import httpx
import pytest


@pytest.fixture
def ask(service):
    with httpx.Client(base_url=f"{service.url}/feeds/events/", trust_env=False) as client:

        def ask(method, path="whats-on/sources", token=service.owner_token, **body):
            headers = {"Authorization": f"Bearer {token}"}
            return client.request(method, path, headers=headers, json=body or None)

        yield ask


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ({"type": "site"}, 400, "INVALID_BODY"),
        ({"type": "site", "url": "https://a.example/" + "a" * 2048}, 400, "INVALID_BODY"),
        ({"type": "sitemap", "url": "https://a.example"}, 422, "SOURCE_TYPE_NOT_ALLOWED"),
        ({"type": "site", "url": "a.example"}, 422, "VALIDATION_FAILED"),
        ({"type": "site", "url": "https://192.0.2.1"}, 422, "VALIDATION_FAILED"),
        ({"type": "site", "url": "https://wiki.internal"}, 422, "VALIDATION_FAILED"),
        ({"type": "site", "url": "https://wiki"}, 422, "VALIDATION_FAILED"),
    ],
)
def test_what_is_refused_before_the_lookup_does_not_count(ask, body, status, code):
    replies = [ask("POST", **body) for _ in range(31)]
    assert {(one.status_code, one.json()["error"]["code"]) for one in replies} == {(status, code)}


def test_an_add_counts_once_it_is_looked_up(service, ask):
    statuses = [ask("POST", type="site", url="https://gone.invalid").status_code for _ in range(30)]
    over = ask("POST", type="site", url="https://a.example")
    assert (set(statuses), over.status_code) == ({422}, 429)
    service.advance(timedelta(seconds=int(over.headers["Retry-After"])))
    assert ask("POST", type="site", url="https://a.example").status_code == 200


def test_a_subscriber_only_lists_and_a_stranger_sees_nothing(service, ask):
    source = f"whats-on/sources/{next(iter(service.feed().sources))}"
    assert ask("GET", token=service.subscriber_token).status_code == 200
    assert ask("DELETE", source, service.subscriber_token).status_code == 403
    assert ask("GET", token=service.stranger_token).status_code == 404
    service.feed("events", "other")
    assert ask("DELETE", source.replace("whats-on", "other")).status_code == 404

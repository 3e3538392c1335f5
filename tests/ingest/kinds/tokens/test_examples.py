"""The contract's examples, byte for byte, through the real client."""

import pytest

from editorial.decisions import verbs
from editorial.models import Article
from ingest.kinds.tokens.models import Item
from tests.ingest.kinds.tokens.fixtures import alerts, connect, sync
from tests.newsroom import decide


@pytest.fixture
def replay(service, examples):
    def reply_with(name, status=200):
        service.fail(status, (examples / "tokens" / f"{name}.json").read_bytes())

    return reply_with


@pytest.mark.parametrize(
    ("options", "example", "route", "query", "rule"),
    [
        ({}, "latest-available", "latest", {}, ""),
        ({"batch": True, "rule": "TELLO"}, "items-bulk", "items", {"rule": ["TELLO"]}, "TELLO"),
    ],
)
@pytest.mark.parametrize(("verb", "answer"), [(verbs.publish, "confirm"), (verbs.reject, "reject")])
def test_an_example_item_is_pulled_and_answered(
    service, replay, editor, options, example, route, query, rule, verb, answer
):
    token = connect(service, **options)
    replay(example)
    assert sync(token).caught_up
    decide(verb, Article.objects.get(upstream_id="cti_a1b2c3", state="review"), editor)
    replay(f"{answer}-ok")
    assert sync(token).summary == "Answered 1 item."
    item = Item.objects.get()
    assert (item.rule, item.deliveries, item.outcome) == (rule, 1, "arrived")
    base = f"/v1/content-tokens/{service.token}"
    assert [(request.method, request.path, request.query) for request in service.requests][:2] == [
        ("GET", f"{base}/{route}", query),
        ("POST", f"{base}/items/cti_a1b2c3/{answer}", {}),
    ]


def test_the_example_of_nothing_new_is_a_good_pass(service, token, replay):
    service.offer("Not reached")
    replay("latest-nothing-new")
    assert sync(token).caught_up
    assert not Item.objects.exists()


@pytest.mark.parametrize("status", [404, 200])
def test_the_example_of_an_unknown_token_is_alerted(token, replay, status):
    replay("error-unknown-token", status)
    assert not sync(token).caught_up
    assert "Unknown content token." in alerts(token)["failing"]

"""Whole replies, damaged at random, through the real client and the real passes."""

import json
from dataclasses import replace

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from editorial.models import Publication
from editorial.roles import OPERATOR
from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.kinds.tokens.sandbox.service import Tokens
from ingest.network import http
from ingest.network.errors import UpstreamError
from ingest.setup import connections
from tests.feeds import connect_feed, sync

OWN_FAULT = "The portal itself failed"
ODD = [None, True, 0, -1, 2**63, 1.5, "", "\x00", "\ud83d", "x" * 9000, [], {}, [None], [[]], [{}]]
damaging = settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])


def damage(draw, body):
    """Another value for one of the envelope's fields, none for it, or other bytes anywhere."""
    if draw(st.booleans()):
        reply = json.loads(body)
        del reply[name := draw(st.sampled_from(sorted(reply)))]
        change = draw(st.dictionaries(st.just(name), st.sampled_from(ODD), max_size=1))
        return json.dumps(reply | change).encode()
    at = len(body) * draw(st.integers(0, 999)) // 1000
    return body[:at] + draw(st.binary(max_size=3)) + body[at + draw(st.integers(0, 40)) :]


def sync_damaged(service, path, draw):
    """The pass's summary and how many articles are public, if a reply from `path` is damaged."""
    service.requests.clear()
    sound = service.handle(service.sample[path])
    service.fail(200, damage(draw, sound.body), path=path)
    with transaction.atomic():
        summary, shown = sync().summary, Publication.objects.public().count()
        transaction.set_rollback(True)
    service.recover()
    assert any(path in request.path for request in service.requests)
    return summary, shown


def sample(service, *paths):
    """Keep a first request to each path, and forget that it was ever made."""
    with transaction.atomic():
        assert sync().caught_up
        transaction.set_rollback(True)
    service.sample = {
        path: replace(next(each for each in service.requests if path in each.path), query={})
        for path in paths
    }


@pytest.fixture
def feed(db):
    with FeedService() as service:
        connect_feed(service)
        service.newsroom.release()
        service.newsroom.retract(service.newsroom.release().id)
        sample(service, "/snapshot", "/items")
        yield service


@pytest.mark.parametrize("path", ["/snapshot", "/items"])
@damaging
@given(data=st.data())
def test_a_damaged_page_is_read_or_refused_and_publishes_nothing(feed, path, data):
    summary, shown = sync_damaged(feed, path, data.draw)
    assert OWN_FAULT not in summary
    assert not shown


@pytest.fixture(params=["/latest", "/items"])
def tokens(db, request):
    with Tokens() as service:
        where = {"url": service.url, "secret": service.token, "batch": request.param == "/items"}
        connections.connect(kind="tokens", name="wire", by=OPERATOR, **where)
        sample(service, request.param)
        yield service


@damaging
@given(data=st.data())
def test_a_damaged_pull_is_read_or_refused_and_publishes_nothing(tokens, data):
    tokens.queues[tokens.token].clear()
    tokens.offer("Grips for wet days")
    summary, shown = sync_damaged(tokens, *tokens.sample, data.draw)
    assert OWN_FAULT not in summary
    assert not shown


def test_a_crowd_of_tiny_values_is_refused_before_it_is_decoded(tokens):
    crowd = b'{"available": false, "items": [' + b"0," * http.MOST_VALUES + b"0]}"
    with pytest.raises(UpstreamError, match="more than 2,000,000 values"):
        http.decode(crowd, dict)
    tokens.fail(200, crowd)
    assert "more than 2,000,000 values" in sync().summary

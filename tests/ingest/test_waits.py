"""What a service's `Retry-After` and a wrong clock may do to polling, and what they may not."""

import random
import time
from contextlib import contextmanager
from datetime import timedelta
from email.utils import formatdate

import pytest
from django.utils import timezone

from editorial.roles import OPERATOR
from ingest import tasks
from ingest.kinds.tokens.sandbox.service import Tokens
from ingest.models import Alert, Connection
from ingest.network import http
from ingest.network.errors import UpstreamError
from ingest.schedule import polling, rate_limits
from ingest.setup import connections
from tests.feeds import feed, public_ids
from tests.ingest.kinds.tokens import fixtures as tokens

__all__ = ["feed"]

HOUR = 3600


@contextmanager
def clock_off_by(seconds):
    now, epoch_seconds = timezone.now, time.time
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timezone, "now", lambda: now() + timedelta(seconds=seconds))
        patch.setattr(
            rate_limits, "time", type("Time", (), {"time": lambda: epoch_seconds() + seconds})
        )
        yield


def wire():
    return Connection.objects.get()


def work():
    tasks.poll(wire().pk)


def by_hand():
    connection = wire()
    connection.by_hand = True
    return polling.run(connection)


def test_a_two_day_wait_is_believed_for_a_quarter_of_an_hour_and_alerts(feed):
    feed.fail(503, headers={"Retry-After": "172800"})
    work()
    assert "503" in Alert.objects.open().get().cause
    with clock_off_by(600):
        assert not Connection.objects.due()
    with clock_off_by(900 + polling.MOST_JITTER):
        work()
    assert (wire().failures, Alert.objects.open().count()) == (0, 0)


def test_a_short_wait_leaves_back_off_and_jitter_on(feed):
    feed.fail(503, headers={"Retry-After": "1"}, times=12)
    delays = []
    for _ in range(12):
        by_hand()
        delays.append(wire().poll_delay.total_seconds())
    assert min(delays[-4:]) >= polling.LONGEST_BACK_OFF / 2
    assert len(set(delays)) == 12


@pytest.mark.parametrize(("status", "skipped"), [(503, True), (429, False)])
def test_a_person_may_skip_any_wait_but_a_429s(feed, status, skipped):
    feed.fail(status, headers={"Retry-After": "600"})
    work()
    assert not polling.run(wire()).caught_up
    assert by_hand().caught_up is skipped


def test_sync_now_skips_a_wait_too(feed):
    feed.fail(503, headers={"Retry-After": "600"})
    work()
    connections.sync_soon(connection=wire(), by=OPERATOR)
    assert Connection.objects.due().exists()


def test_nobody_skips_a_pause(feed):
    connections.pause(connection=wire(), by=OPERATOR)
    assert (by_hand().caught_up, len(feed.requests)) == (False, 0)


def test_another_wait_does_not_replace_a_429s(feed):
    Connection.objects.all().wait(300, rate_limited=True)
    Connection.objects.all().wait(600, rate_limited=False)
    Connection.objects.all().wait(10, rate_limited=True)
    assert (wire().rate_limited, wire().wait_length.total_seconds()) == (True, 300)


def test_a_daily_quota_is_believed_until_the_day_ends(monkeypatch):
    evening = timezone.now().replace(hour=21, minute=0, second=0, microsecond=0)
    monkeypatch.setattr(timezone, "now", lambda: evening)
    waits = [
        UpstreamError("", retry_after=asked).of_daily_quota().retry_after
        for asked in (60, 2 * HOUR, 48 * HOUR)
    ]
    assert waits == [60, 2 * HOUR, 3 * HOUR]


@pytest.mark.parametrize("error", [-HOUR, HOUR])
def test_a_date_to_wait_for_is_read_by_the_services_clock(feed, error):
    dates = {
        "Date": formatdate(usegmt=True),
        "Retry-After": formatdate(time.time() + 120, usegmt=True),
    }
    feed.fail(503, headers=dates)
    with clock_off_by(error), pytest.raises(UpstreamError) as failure:
        http.request("GET", feed.url, "/")
    assert failure.value.retry_after == pytest.approx(120, abs=20)


@pytest.mark.parametrize("error", [-HOUR, 300, HOUR, 400 * 24 * HOUR])
@pytest.mark.parametrize("status", [200, 503])
def test_a_poll_made_by_a_wrong_clock_delays_no_withdrawal(feed, error, status):
    story = feed.newsroom.publish()
    work()
    with clock_off_by(error):
        if status != 200:
            feed.fail(status, headers={"Retry-After": "900"})
        by_hand()
    feed.newsroom.retract(story.id)
    work()
    assert public_ids() == set()


def test_the_database_and_a_connection_agree_on_what_is_due(feed):
    chance, now = random.Random(0), timezone.now()

    def span():
        return timedelta(hours=chance.randrange(-3, 4), minutes=30)

    for _ in range(60):
        Connection.objects.update(
            next_poll_at=now + span(),
            poll_delay=timedelta(hours=chance.randrange(3)),
            not_before=chance.choice([None, now + span()]),
            wait_length=timedelta(hours=chance.randrange(3)),
        )
        assert Connection.objects.due().exists() == (wire().next_try_at <= timezone.now())


def test_requests_counted_by_a_fast_clock_hold_none_back(db):
    with clock_off_by(HOUR):
        assert rate_limits.take("adds", limit=1) == 0
    assert rate_limits.take("adds", limit=1) == 0
    assert rate_limits.take("adds", limit=1) > 0


def test_a_pull_lost_by_a_fast_clock_costs_one_interval(db):
    with Tokens() as service:
        token = tokens.connect(service)
        service.lose_reply()
        with clock_off_by(24 * HOUR):
            tokens.work(token)
        tokens.work(token)
        assert len(service.pulls) == 1
        with clock_off_by(token.every + 1):
            tokens.work(token)
        assert len(service.pulls) == 2

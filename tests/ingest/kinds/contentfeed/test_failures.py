from datetime import timedelta

import pytest
from django.utils import timezone

from ingest.models import Alert, Connection
from ingest.monitoring.health import stuck_feeds
from ingest.schedule.polling import ATTEMPT_LIMIT
from tests.feeds import connect_feed, public_ids, sync


@pytest.fixture
def story(feed):
    story = feed.newsroom.publish()
    sync()
    return story


def cause():
    return Alert.objects.open().get().cause


@pytest.mark.parametrize("code", ["invalid_cursor", "feed_not_found"])
def test_a_refusal_alerts_removes_nothing_and_clears_itself(feed, story, code):
    feed.refuse(code)
    assert not sync().caught_up
    assert code in cause()
    assert (public_ids(), [stuck.name for stuck in stuck_feeds()]) == ({story.id}, ["wire"])
    assert sync().caught_up
    assert (Alert.objects.open().count(), stuck_feeds()) == (0, [])


def test_a_refused_key_pauses_until_a_new_one_and_keeps_the_cursor(feed, story):
    feed.revoke_key()
    sync()
    feed.requests.clear()
    assert "paused" in sync().summary
    assert (len(feed.requests), public_ids(), "401" in cause()) == (0, {story.id}, True)
    feed.key = feed.issue_key()
    connect_feed(feed)
    assert sync().caught_up
    assert [request.path.rsplit("/")[-1] for request in feed.requests] == ["items"]


@pytest.mark.parametrize("fault", ["cut_short", "lose_reply", "garble", "redirect"])
def test_a_failed_reply_loses_no_withdrawal(feed, story, fault):
    feed.newsroom.retract(story.id)
    getattr(feed, fault)()
    assert not sync().caught_up
    assert sync().caught_up
    assert public_ids() == set()


def test_a_failing_service_alerts_at_the_attempt_limit_and_is_still_tried(feed, story):
    feed.fail(503, "<h1>Down</h1>", times=50)
    for _ in range(ATTEMPT_LIMIT - 1):
        sync()
    assert not Alert.objects.exists()
    for _ in range(30):
        sync()
    assert "503" in cause()
    assert Connection.objects.get().next_poll_at < timezone.now() + timedelta(minutes=5)


def test_endless_410s_end_the_pass(feed, story):
    feed.refuse("cursor_expired", times=100)
    assert not sync().caught_up
    assert (public_ids(), "410" in cause()) == ({story.id}, True)


def test_a_cursor_that_goes_round_ends_the_pass(feed, story):
    feed.fail(200, {"items": [], "next_cursor": "again", "has_more": True}, times=100)
    assert "circle" in sync().summary


def test_a_429_holds_every_feed_of_the_organization(feed, story):
    feed.add_feed("second")
    connect_feed(feed, "second", "second")
    feed.refuse("quota_exceeded", retry_after=600)
    sync()
    connect_feed(feed, "third", "second")
    feed.requests.clear()
    assert not any(sync(name).caught_up for name in ("wire", "second", "third"))
    assert (len(feed.requests), Connection.objects.due().count()) == (0, 0)


@pytest.mark.parametrize(("every", "slower"), [(5, 10), (60, 120), (900, 960)])
def test_a_429_slows_polling_a_little_and_only_that_day(feed, story, monkeypatch, every, slower):
    def at(moment):
        monkeypatch.setattr(timezone, "now", lambda: moment)

    noon = (timezone.now() + timedelta(days=1)).replace(hour=12)
    Connection.objects.update(every=every)
    at(noon)
    feed.refuse("quota_exceeded", retry_after=60)
    sync()
    at(noon + timedelta(minutes=2))
    result = sync()
    assert (result.again_in, "429" in result.wait_reason) == (slower, True)
    at(noon + timedelta(hours=12))
    result = sync()
    assert (result.caught_up, result.again_in, result.wait_reason) == (True, None, "")


def test_a_429_is_believed_until_the_day_ends_and_no_longer(feed, story, monkeypatch):
    noon = (timezone.now() + timedelta(days=1)).replace(hour=12, minute=0, second=0, microsecond=0)
    monkeypatch.setattr(timezone, "now", lambda: noon)
    feed.refuse("quota_exceeded", retry_after=172800)
    sync()
    assert Connection.objects.get().not_before == noon + timedelta(hours=12)


def test_a_429_that_was_not_the_daily_quota_is_forgotten(feed, story):
    feed.refuse("quota_exceeded", retry_after=0)
    sync()
    result = sync()
    assert (result.caught_up, result.again_in) == (True, None)

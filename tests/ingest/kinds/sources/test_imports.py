from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.roles import OPERATOR
from ingest.kinds.sources import import_runner, import_verbs
from ingest.models import Connection
from ingest.schedule import polling
from tests.ingest.kinds.sources.fixtures import connect, sent, work_through


def previewed(feed, *lines):
    data = "\n".join(lines).encode()
    return import_verbs.preview(connection=feed, data=data, title="venues.txt", by=OPERATOR)


def started(feed, *lines):
    import_verbs.start(job=(job := previewed(feed, *lines)), by=OPERATOR)
    return job


def fates(job):
    return list(job.rows.values_list("fate", flat=True))


def test_a_preview_gives_each_row_its_fate_and_adds_nothing(service, feed):
    lines = "url", "a.example", "WWW.A.example/x", "lantern-theatre.example", "x.com/a", "oops"
    job = previewed(feed, *lines)
    polling.run(feed)
    assert fates(job) == ["waiting", "repeated", "already", "refused", "refused"]
    assert job.rows.get(number=3).reason == "The same site as row 2."
    assert "“url”" in job.reading
    assert not sent(service, "POST")


def test_the_result_tells_added_from_already_there_and_refused(service, feed):
    job = started(feed, "a.example", "b.example", "gone.invalid", "c.example")
    service.put(service.feed(), "site", {"domain": "www.b.example"})
    work_through(service, feed)
    assert fates(job) == ["added", "already", "refused", "added"]
    assert "publicly resolvable domain" in job.rows.get(number=3).reason
    assert AuditEntry.objects.filter(action="source.added").count() == 2


def test_a_409_is_our_own_success_only_after_an_attempt_in_doubt(service, feed):
    job = started(feed, "a.example", "b.example")
    service.fail(504, method="POST")
    service.fail(409, method="POST", times=2)
    work_through(service, feed)
    assert fates(job) == ["added", "already"]


def test_a_long_import_keeps_to_the_limit(service, feed):
    job = started(feed, *(f"site{number}.example" for number in range(65)))
    work_through(service, feed)
    assert fates(job) == ["added"] * 65
    assert (len(sent(service, "POST")), service.rate_limited) == (65, 0)


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_waited_out_and_costs_no_row(service, feed, status, time_machine):
    time_machine.move_to(service.now(), tick=False)
    job = started(feed, "a.example")
    service.fail(status, headers={"Retry-After": "40"}, method="POST")
    assert polling.run(feed).again_in == 40
    time_machine.shift(5)
    assert polling.run(feed).again_in == 35
    assert len(sent(service, "POST")) == 1
    work_through(service, feed)
    assert fates(job) == ["added"]


def test_a_run_of_502s_costs_no_row(service, feed):
    job = started(feed, "a.example")
    service.fail(502, method="POST", times=8)
    work_through(service, feed)
    assert fates(job) == ["added"]


def test_an_address_that_fails_does_not_hold_back_the_rest(service, feed):
    job = started(feed, "a.example", "b.example")
    service.fail(500, method="POST")
    polling.run(feed)
    polling.run(feed, lambda line: import_verbs.stop(job=job, by=OPERATOR))
    assert fates(job) == ["waiting", "added"]


def test_a_row_that_the_service_always_failed_on_can_be_tried_again(service, feed):
    job = started(feed, "a.example")
    service.fail(500, method="POST", times=import_runner.MOST_ATTEMPTS)
    work_through(service, feed)
    assert fates(job) == ["failed"]
    import_verbs.start(job=job, by=OPERATOR)
    work_through(service, feed)
    assert fates(job) == ["added"]


def test_already_there_is_checked_again_when_the_import_runs(service, feed):
    leaving = service.put(service.feed(), "site", {"domain": "a.example"})
    job = previewed(feed, "a.example", "www.a.example", "lantern-theatre.example")
    assert fates(job) == ["already"] * 3
    del service.feed().sources[leaving["id"]]
    import_verbs.start(job=job, by=OPERATOR)
    work_through(service, feed)
    assert fates(job) == ["added", "repeated", "already"]
    assert "a.example" in service.feed().domains


def test_a_subscribers_import_stops_at_the_first_403(service, db):
    feed = connect(service, secret=service.subscriber_token)
    job = started(feed, "a.example", "b.example")
    work_through(service, feed)
    job.refresh_from_db()
    assert (job.state, len(sent(service, "POST"))) == ("stopped", 1)
    assert "read-only" in job.reason


def test_an_import_outlasts_a_refused_secret(service, feed):
    job = started(feed, "a.example")
    service.fail(401, method="POST")
    polling.run(feed)
    assert feed.paused
    work_through(service, connect(service))
    assert fates(job) == ["added"]


def test_a_stopped_import_adds_no_more_and_can_go_on(service, feed):
    job = started(feed, "a.example", "b.example")
    with pytest.raises(Refused, match="already been started"):
        import_verbs.start(job=job, by=OPERATOR)
    polling.run(feed, lambda line: import_verbs.stop(job=job, by=OPERATOR))
    assert fates(job) == ["added", "waiting"]
    import_verbs.start(job=job, by=OPERATOR)
    work_through(service, feed)
    assert fates(job) == ["added", "added"]


def test_only_one_pass_imports_at_a_time(transactional_db, service, feed):
    def first_pass():
        polling.run(Connection.objects.get())
        connection.close()

    job, hold = started(feed, "a.example", "b.example"), service.hold(method="POST")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(first_pass)
        hold.wait()
        second, posts = polling.run(feed), len(sent(service, "POST"))
        hold.release()
        first.result()
    assert (second.caught_up, posts, fates(job)) == (False, 1, ["added", "added"])


def test_old_previews_are_pruned_and_running_imports_never(service, feed):
    previewed(feed, "a.example")
    job = started(feed, "b.example")
    feed.imports.update(created_at=timezone.now() - timedelta(days=40))
    polling.run(feed)
    assert list(feed.imports.all()) == [job]
    polling.run(feed)
    assert not feed.imports.exists()

import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.roles import OPERATOR
from ingest.kinds.sources import local_copy, schema, verbs
from ingest.kinds.sources.client import in_seconds
from ingest.kinds.sources.models import SourceFeed
from ingest.kinds.sources.verbs import SourceChange
from ingest.schedule import polling
from ingest.setup import connections
from tests.ingest.kinds.sources.fixtures import connect, held, let_pass, sent


def add(feed, address="new.example"):
    return verbs.add(connection=feed, address=address, by=OPERATOR)


def change(feed, change, *keys):
    return verbs.change(connection=feed, change=SourceChange(change), keys=keys, by=OPERATOR)


def audited():
    entries = AuditEntry.objects.filter(action__startswith="source.").order_by("pk")
    return [(entry.wording, entry.subject) for entry in entries]


def test_every_type_has_its_own_identity_and_link(feed):
    local_copy.refresh(feed)
    assert {(source.type, source.name, source.link) for source in feed.sources.all()} >= {
        ("site", "www.lantern-theatre.example", "https://www.lantern-theatre.example/"),
        ("site", "", ""),
        ("siteIndexPage", *["https://quay.example/whats-on"] * 2),
        ("sitemap", *["https://harbour-tennis.example/sitemap.xml"] * 2),
        ("instagram", "@sandbox.open", "https://www.instagram.com/sandbox.open/"),
        ("tiktok", "@sandbox.rallies", "https://www.tiktok.com/@sandbox.rallies"),
        ("twitter", "@sandbox_courts", "https://x.com/sandbox_courts"),
        ("facebook", "group 000000000000001", "https://www.facebook.com/groups/000000000000001"),
    }


def test_a_new_type_is_listed_and_only_web_links_are_kept(service, feed):
    service.put(service.feed(), "podcast", {"url": "javascript:alert(1)", "episodes": "3"})
    newest = local_copy.refresh(feed)[0]
    assert (newest.get_type_display(), newest.link, newest.needs_support) == ("podcast", "", True)


def test_the_copy_follows_the_service(service, feed):
    local_copy.refresh(feed)
    del service.feed().sources[held(service, "tiktok")["id"]]
    held(service, "twitter")["enabled"] = False
    local_copy.refresh(feed)
    assert list(feed.sources.values_list("key", "enabled")) == [
        (key, source["enabled"]) for key, source in reversed(service.feed().sources.items())
    ]


def test_a_slow_list_does_not_undo_a_later_change(transactional_db, service, feed):
    def slow_list():
        local_copy.refresh(feed)
        connection.close()

    local_copy.refresh(feed)
    key, hold = held(service, "site")["id"], service.hold(method="GET")
    with ThreadPoolExecutor() as pool:
        listed = pool.submit(slow_list)
        hold.wait()
        change(feed, "remove", key)
        hold.release()
        listed.result()
    assert not feed.sources.filter(key=key).exists()


def test_adding_sends_only_the_domain_and_reports_the_spelling_that_is_crawled(service, feed):
    service.put(service.feed("news", "other"), "site", {"domain": "www.hall.example"})
    said = add(feed, "Hall.example:8080/tickets?session=private")
    assert json.loads(service.requests[0].body) == {"type": "site", "url": "https://hall.example"}
    assert "Added www.hall.example." in said
    assert "14 days" in said
    assert audited() == [("Added a source", "www.hall.example")]


def test_a_site_under_its_other_spelling_is_already_there(feed):
    assert (
        add(feed, "lantern-theatre.example") == "The feed already has www.lantern-theatre.example."
    )
    assert not audited()


@pytest.mark.parametrize("address", ["localhost", "192.0.2.1", "ftp://a.example", "x.com/someone"])
def test_a_local_refusal_asks_the_service_nothing(service, feed, address):
    with pytest.raises(Refused):
        add(feed, address)
    assert not service.requests


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [
        (400, "INVALID_BODY", "2,048 characters"),
        (401, "UNAUTHORIZED", "Connect the feed again"),
        (403, "PERMISSION_DENIED", "read-only"),
        (404, "NOT_FOUND", "feed type and feed id"),
        (422, "SOURCE_TYPE_NOT_ALLOWED", "Only support"),
        (422, "VALIDATION_FAILED", "Check its spelling"),
        (429, "RATE_LIMITED", "Try again in 7 seconds"),
        (503, "SERVICE_UNAVAILABLE", "Try again in 7 seconds"),
    ],
)
def test_each_error_says_what_to_do(service, feed, status, code, advice):
    wait = {"Retry-After": "7"} if status in (429, 503) else {}
    service.fail(status, {"error": {"code": code, "message": "Its own words"}}, wait)
    with pytest.raises(Refused, match=f"(?s)(?=.*{advice}).*Its own words"):
        add(feed)
    assert not audited()


@pytest.mark.parametrize(
    ("body", "quoted"),
    [
        ({"error": "No\x00 good"}, "No good"),
        ({"code": 12, "message": "No good"}, "No good"),
        ({"message": "sandbox-sources-owner is odd"}, "[secret] is odd"),
        ("<h1>Oops</h1>", None),
        ([], None),
        (b"", None),
    ],
)
def test_any_error_envelope_is_read_by_its_status(service, feed, body, quoted):
    service.fail(422, body)
    with pytest.raises(Refused, match="refused the address") as refusal:
        add(feed)
    assert f"“{quoted}”" in str(refusal.value) if quoted else "said" not in str(refusal.value)


def test_the_key_can_go_in_a_header_of_choice(service, db):
    service.key_header = "X-API-Key"
    assert len(local_copy.refresh(connect(service, auth_header="X-API-Key"))) == 12
    assert "authorization" not in service.requests[0].headers


def test_event_and_news_feeds_share_thirty_adds_a_minute(service, feed):
    news = connect(service, "daily", feed_type="news")
    for number in range(30):
        add((feed, news)[number % 2], f"site{number}.example")
    with pytest.raises(Refused, match="30 adds a minute"):
        add(news)
    assert len(sent(service, "POST")) == 30


def test_an_adds_retry_after_holds_adds_and_nothing_else(service, feed, time_machine):
    time_machine.move_to(service.now(), tick=False)  # The wait that is named counts down.
    service.counting = False
    for _ in range(2):
        with pytest.raises(Refused, match="Try again in 5 seconds"):
            add(feed)
    assert len(sent(service, "POST")) == 1
    assert change(feed, "disable", held(service, "site")["id"]).changed
    service.counting = True
    let_pass(service, 5)
    assert add(feed).startswith("Added")


@pytest.mark.parametrize("fault", ["lose_reply", "cut_short"])
def test_a_change_whose_reply_is_lost_is_found_by_listing_again(service, feed, fault):
    getattr(service, fault)(method="POST")
    assert add(feed).startswith("Added new.example")
    for verb, method in (("disable", "PATCH"), ("remove", "DELETE")):
        getattr(service, fault)(method=method)
        assert change(feed, verb, held(service, "site")["id"]).changed == ["new.example"]
    assert [action.split()[0] for action, _ in audited()] == ["Added", "Disabled", "Removed"]


@pytest.mark.parametrize(("verb", "method"), [("disable", "PATCH"), ("remove", "DELETE")])
def test_a_change_that_did_not_happen_is_not_reported_as_done(service, feed, verb, method):
    key = held(service, "site")["id"]
    service.fail(502, "<h1>Bad gateway</h1>", method=method)
    outcome = change(feed, verb, key)
    assert not outcome.changed
    assert "502" in outcome.failures[0]
    assert feed.sources.get(key=key).enabled
    assert not audited()


def test_when_listing_again_fails_too_the_doubt_is_stated(service, feed):
    service.lose_reply(times=2)
    with pytest.raises(Refused, match="not known whether"):
        add(feed)


def test_the_state_shown_is_the_one_that_the_service_answered(service, feed):
    source = held(service, "site")
    service.fail(200, {"success": True, "data": source})
    assert "still enabled" in change(feed, "disable", source["id"]).failures[0]
    assert feed.sources.get().enabled


def test_a_refused_secret_shows_on_the_dashboard_without_a_poll(service, feed):
    service.fail(401)
    assert change(feed, "disable", held(service, "site")["id"]).failures
    feed.refresh_from_db()
    assert feed.needs_secret
    assert feed.alerts.open().get().code == "unauthorized"


def test_a_missing_source_fails_alone_but_a_shared_failure_stops_the_rest(service, feed):
    keys = list(service.feed().sources)
    outcome = change(feed, "disable", "unknown", keys[0])
    assert "not on this feed" in outcome.failures[0]
    assert "will not be backfilled" in outcome.summary
    service.fail(401)
    assert change(feed, "disable", *keys).failures[1] == "11 more were not tried."


@pytest.mark.parametrize("key", ["", ".", "..", "a\x00"])
def test_an_id_that_would_address_the_feed_itself_is_never_sent(service, feed, key):
    assert "not an id" in change(feed, "remove", key).failures[0]
    assert not service.requests


def test_a_403_makes_the_feed_read_only_until_its_secret_is_entered_again(service, db):
    feed = connect(service, secret=service.subscriber_token)
    with pytest.raises(Refused, match="read-only"):
        add(feed)
    polling.run(feed)
    assert SourceFeed.of(feed).read_only
    assert not SourceFeed.of(connect(service)).read_only


def test_a_paused_connection_is_asked_nothing(service, feed):
    connections.pause(connection=feed, by=OPERATOR)
    with pytest.raises(Refused, match="paused"):
        add(feed)
    assert not service.requests


def test_a_writer_may_not_change_sources(feed, writer):
    with pytest.raises(PermissionDenied):
        verbs.add(connection=feed, address="new.example", by=writer)
    with pytest.raises(PermissionDenied):
        verbs.change(connection=feed, change=SourceChange.REMOVE, keys=["a"], by=writer)


@pytest.mark.parametrize(("identity", "name"), [({"show": 1}, "s1"), ({"id": 7}, "7"), (None, "")])
def test_only_a_null_identity_means_that_the_crawl_record_is_gone(identity, name):
    sent = {"id": "s1", "type": "podcast", "enabled": True, "addedAt": "2026-10-28T14:05:00Z"}
    assert msgspec.convert(sent | {"identity": identity}, schema.ListedSource).name == name


@pytest.mark.parametrize(("wait", "said"), [(0.2, "1 second"), (1.4, "2 seconds")])
def test_a_wait_is_never_understated(wait, said):
    assert in_seconds(wait) == said


def test_a_429_on_a_change_holds_only_changes(service, feed):
    def disable():
        keys = [held(service, "site")["id"]]
        return verbs.change(
            connection=feed, change=verbs.SourceChange.DISABLE, keys=keys, by=OPERATOR
        )

    service.fail(429, headers={"Retry-After": "600"}, method="PATCH")
    assert disable().failures
    assert verbs.list_sources(connection=feed, by=OPERATOR)
    assert "asked us to wait" in disable().failures[0]
    assert len(sent(service, "PATCH")) == 1
    let_pass(service, 600)
    assert disable().changed

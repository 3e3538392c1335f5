from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlencode

import pytest
from django.http import QueryDict
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.kinds.spectra import query, routes
from ingest.kinds.spectra.models import CachedReply
from ingest.kinds.spectra.sandbox.service import BASE, Spectra
from ingest.sandbox.server import Request
from portal.dashboard.analytics.filters import Filters
from tests.portal.dashboard.analytics.test_pages import PAGES

NOW = datetime(2026, 11, 5, 8, tzinfo=UTC)
ROUTES = [routes.summary, routes.evidence, routes.monitors, routes.topics, routes.reports]


def urls(now):
    """Query strings that are mostly plausible, so that many get as far as a request."""
    days = st.integers(-35, 1).map(lambda n: str(now.date() + timedelta(n)))
    moments = st.integers(-900, 30).map(lambda n: (now + timedelta(hours=n)).isoformat())
    ids = st.sampled_from(["0" * 32, "00000000-0000-4000-8000-000000000001"])
    places = st.sampled_from(["fr", "Japan", "global", "unknown", "UK", "XK", " ", "Niger"])
    plausible = {
        "from": days | st.dates().map(str),
        "to": days | st.dates().map(str),
        "days": st.integers(0, 33),
        "asOfUtc": moments,
        "page": st.sampled_from([0, 1, 2, 100_000, 100_001, 10**30]),
        "pageSize": st.integers(-1, 102),
        "monitorId": ids,
        "topicId": ids,
        "provider": st.sampled_from([*query.PROVIDERS, "rss"]),
        "country": st.lists(places, max_size=3).map(",".join),
        "geographyRole": st.sampled_from([*query.ROLES, "Origin"]),
        "sentiment": st.sampled_from([*query.SENTIMENTS, "withheld"]),
        "q": st.text() | st.integers(99, 102).map("é".__mul__),
        "language": st.sampled_from(["fr", "en-GB", "a-" * 17 + "a", "a-" * 18 + "a"]),
        "status": st.sampled_from(["Active", "paused", "Held"]),
        "tenantId": ids,
    }
    sensible = st.one_of(st.tuples(st.just(name), value) for name, value in plausible.items())
    wild = st.tuples(st.sampled_from(list(plausible)), st.text(max_size=12))
    pairs = st.tuples(st.lists(sensible, max_size=5), st.lists(wild, max_size=1))
    return pairs.map(lambda both: urlencode(both[0] + both[1]))


def test_no_filter_input_becomes_a_query_that_the_contract_forbids():
    judge, accepted = Spectra(clock=lambda: NOW, size=0), []
    judge.per_minute = 10**6

    @settings(max_examples=1500)
    @given(st.sampled_from(ROUTES), urls(NOW))
    def try_one(route, url):
        filters = Filters(route, QueryDict(url), NOW)
        if filters.is_valid():
            sent = parse_qs(urlencode(filters.query.parameters()), keep_blank_values=True)
            headers = {"authorization": f"Bearer {judge.token}"}
            accepted.append(judge.handle(Request("GET", BASE + route.path, sent, headers, b"")))

    try_one()
    assert 300 < len(accepted) < 1400 and not judge.refused


def test_no_url_makes_a_page_fail_or_send_a_forbidden_request(visit, service, monkeypatch):
    monkeypatch.setattr("ingest.kinds.spectra.client.PER_MINUTE", 10**6)
    service.per_minute = 10**6

    @given(st.sampled_from(PAGES), urls(service.now()))
    def try_one(page, url):
        visit(f"{page}?{url}", status=400 if "%00" in url else 200)

    try_one()
    assert len(service.requests) > 10 and not service.refused


@pytest.mark.parametrize(
    ("url", "start", "end"),
    [
        ("", "2026-10-30", None),
        ("days=1", "2026-11-05", None),
        ("from=2026-10-06&to=2026-11-05", "2026-10-06", None),
        ("from=2026-10-01&to=2026-10-31", "2026-10-01", "2026-11-01"),
        ("from=2026-11-02&to=2026-11-02", "2026-11-02", "2026-11-03"),
        ("to=2026-10-10", "2026-10-04", "2026-10-11"),
        ("asOfUtc=2026-11-04T23:59:00Z&page=2", "2026-10-29", None),
    ],
)
def test_dates_are_whole_utc_days_and_include_the_last(url, start, end):
    filters = Filters(routes.evidence, QueryDict(url), NOW)
    assert filters.is_valid()
    sent = filters.query.parameters()
    assert (sent["from"], sent.get("to")) == (f"{start}T00:00:00Z", end and f"{end}T00:00:00Z")


@pytest.mark.parametrize(
    ("url", "field", "message"),
    [
        ("from=2026-01-01&to=2026-02-01", "from", "at most 31 days"),
        ("from=2026-01-02&to=2026-01-01", "from", "start before it ends"),
        ("from=01/02/2026", "from", "year-month-day"),
        ("to=9999-12-31", "to", "cannot end after today"),
        ("country=global&country=France", "country", "stands alone"),
        ("country=Atlantis", "country", "Atlantis"),
        ("q=" + "x" * 101, "q", "at most 100"),
        ("language=en,fr", "language", "one tag"),
        ("provider=Fax", "provider", "Choose one of"),
        ("monitorId=7", "monitorId", "Choose a monitor"),
    ],
)
def test_a_forbidden_filter_is_explained_by_its_field_and_costs_nothing(
    visit, service, url, field, message
):
    beside = visit(f"?{url}").text.partition(f'id="id_{field}_error"')[2].partition("</ul>")[0]
    assert message in beside
    assert not service.requests and not CachedReply.objects.exists()

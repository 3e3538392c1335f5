import html
import json
import re
from contextlib import ExitStack
from datetime import timedelta
from uuid import UUID

import msgspec
import pytest
from django.utils import timezone

from editorial.roles import OPERATOR
from ingest.kinds.spectra import cache, schema
from ingest.kinds.spectra.sandbox.sample_data import SILENT_DAY, identifier
from ingest.kinds.spectra.sandbox.service import Spectra
from ingest.setup.connections import connect
from portal.dashboard.analytics import charts, wording
from tests.ingest.kinds.spectra.conftest import direct, problem
from tests.portal.dashboard.analytics.conftest import ROOT

ANY = UUID(int=1)
COMPLETED, HELD = identifier("Weekly round-up"), identifier("Board briefing")
PAGES = ["", "sentiment/", "countries/", "evidence/", "monitors/", "topics/", "reports/"]
RECORDS = [f"{kind}/{ANY}/" for kind in ("evidence", "monitors", "reports")]
# Each example's route, the page that shows it, and where in it to find words that must appear.
EXAMPLES = {
    "status": ("/status", "", ["alerts", 0]),
    "analytics-summary": ("/analytics/summary", "", ["limitations", 0]),
    "analytics-sentiment": ("/analytics/sentiment", "sentiment/", ["limitations", 1]),
    "analytics-countries": ("/analytics/countries", "countries/", ["limitations", 2]),
    "countries-list": ("/v1/countries", "countries/", [0, "coverageState"]),
    "content-list": ("/content", "evidence/", ["items", 0, "title"]),
    "content-detail": ("/content/", RECORDS[0], ["geography", 0, "uncertainty"]),
    "monitors-list": ("/monitors", "monitors/", ["items", -1, "name"]),
    "monitor-detail": ("/monitors/", RECORDS[1], ["timeZone"]),
    "topics-list": ("/topics", "topics/", ["items", -1, "keywords", 0]),
    "reports-list": ("/reports", "reports/", ["items", 0, "title"]),
    "report-detail": ("/reports/", RECORDS[2], ["results", "limitations", 0]),
    "report-download": ("/download", RECORDS[2] + "download.json", ["report", "title"]),
}


def link(response, name):
    return html.unescape(re.search(f'href="([^"]+)"[^>]*>{name}<', response.text)[1])


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_contracts_example_decodes_and_renders(visit, service, examples, name):
    assert {file.stem for file in (examples / "spectra").iterdir()} == EXAMPLES.keys()
    route, page, steps = EXAMPLES[name]
    words = json.loads((examples / "spectra" / f"{name}.json").read_text())
    service.fail(200, words, path=route)
    for step in steps:
        words = words[step]
    assert words in html.unescape(visit(page).text)


def test_visitors_sign_in_and_writers_are_refused(spectra, service, client, writer):
    paths = [ROOT + path for path in (*PAGES, *RECORDS, "check/", RECORDS[2] + "download.csv")]
    assert {client.get(path).status_code for path in paths} == {302}
    client.force_login(writer)
    assert {client.get(path).status_code for path in paths} == {403}
    assert not service.requests


def test_without_a_connection_the_page_says_how_to_make_one(client, analyst):
    client.force_login(analyst)
    assert "portal connect spectra" in client.get(ROOT).text


def test_links_keep_to_the_chosen_connection(visit):
    with Spectra(size=50) as other:
        connect(kind="spectra", name="other", url=other.base_url, secret=other.token, by=OPERATOR)
        monitors = visit(link(visit(connection="other"), "Monitors"))
        monitor = visit(link(monitors, r"\[SAMPLE\] Cup final"))
        figures = visit(link(monitor, "See its figures"))
        assert figures.context["page"].connection.name == "other"
        assert other.requests[-1].param("monitorId") == identifier("Cup final")


def test_a_truncated_sample_says_so(visit):
    assert "truncated" in visit(days=30).text
    assert "truncated" not in visit(days=7).text


def test_what_has_no_reading_stands_apart_from_neutral(visit, service):
    figures = direct(service, "/analytics/sentiment").json()
    counts = {"neutral": 1, "withheld": 2, "not_analyzed": 3, "unclear": 4, "sarcastic": 5}
    figures["sentiment"] = [{"key": key, "count": count} for key, count in counts.items()]
    service.fail(200, figures, path="/analytics/sentiment")
    bars = visit("sentiment/").context["charts"]["sentiment"]
    assert [(bar.name, bar.count) for bar in bars.ranked] == [("Neutral", 1)]
    assert [(bar.band, bar.count) for bar in bars.apart] == [
        ("unknown", 4),
        ("unavailable", 3),
        ("withheld", 2),
        ("unknown", 5),
    ]


def test_a_missing_day_is_a_gap_and_a_zero_is_a_zero(visit, service):
    figures = direct(service, "/analytics/summary").json()
    figures["trends"][1] |= {key: 0 for key in figures["trends"][1] if key != "dateUtc"}
    service.fail(200, figures, path="/analytics/summary")
    page = visit()
    totals = [day.total for day in page.context["charts"]["trend"].columns]
    assert totals[-1 - SILENT_DAY] is None and totals.count(0) == 1
    assert page.text.count("No figure from SPECTRA") == totals.count(None)


@pytest.mark.parametrize("most", [0, 1, 4, 5, 9, 39, 41, 999, 1001, 2**31])
def test_an_axis_starts_at_zero_and_holds_the_longest_bar(most):
    ticks = [value for value, _, _ in charts.Axis.reaching([most]).ticks()]
    assert ticks[0] == 0 and ticks[-1] >= most and 2 <= len(ticks) <= 5


def test_each_bar_and_day_leads_to_just_the_evidence_that_it_counts(visit):
    drawn = visit(geographyRole="source", language="en").context["charts"]
    kinds = ("countries", "sentiment", "providers")
    links = {b.link: b.count for kind in kinds for b in drawn[kind].ranked[:3] + drawn[kind].apart}
    links |= {day.link: day.total for day in drawn["trend"].columns}
    del links[""]
    assert len(links) > 10
    assert {url: visit(url).context["main"].data.total_count for url in links} == links


@pytest.mark.parametrize(
    ("state", "hours", "standing"),
    [
        ("sample_partially_stale", 1, "Sample data"),
        ("collecting", 1, "Actively collected"),
        ("collecting", 25, "Stored evidence"),
        ("partially_stale", 1, "Stored evidence"),
    ],
)
def test_only_recent_verified_collection_counts_as_active(state, hours, standing):
    now = timezone.now()
    coverage = schema.ProviderCoverage(
        "Rss", True, 8, 3, 0, state, True, now - timedelta(hours=hours)
    )
    assert wording.standing(coverage, now).name == standing
    unverified = msgspec.structs.replace(coverage, collection_verified=False)
    assert wording.standing(unverified, now).name != "Actively collected"


def test_evidence_says_what_policy_withholds(visit, service):
    item = next(r.wire for r in service.records if r.wire["provider"] == "YouTube")
    assert "Withheld: full text, places, sentiment." in visit(f"evidence/{item['id']}/").text


def test_a_monitor_marks_a_stale_state_and_an_unavailable_target(visit):
    page = visit(f"monitors/{identifier('Youth academies')}/").text
    assert "Stale." in page and page.count(">Unavailable<") == 1 and "Africa/Lagos" in page


def test_the_services_words_stay_text_and_only_web_links_are_links(visit, service):
    item = service.records[0].wire
    item |= {"title": "<script>alert(1)</script>", "canonicalUrl": "javascript:alert(1)"}
    page = visit(f"evidence/{item['id']}/").text
    assert "&lt;script&gt;alert" in page and "<script>alert" not in page
    assert 'href="javascript' not in page


def test_a_missing_scope_costs_only_its_panel_and_is_named(visit, service):
    service.scopes -= {"status.read", "monitors.read"}
    page = visit().text
    assert "status.read" in page and "monitors.read" in page and "Evidence by day" in page


@pytest.mark.parametrize("status", [400, 401, 403, 418, 429, 500, 503])
def test_a_refusal_shows_its_request_id(visit, service, status):
    service.fail(status, problem(status), {"Retry-After": "0"}, times=100)
    for page in PAGES + RECORDS:
        assert "req-quote-me" in visit(page).text


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda service: service.fail(502, "<h1>Bad gateway</h1>", times=9), "answered 502"),
        (lambda service: service.fail(200, {"items": 1}, times=9), "breaks its contract"),
        (lambda service: service.garble(times=9), "not valid JSON"),
        (lambda service: service.cut_short(times=9), "cut short"),
        (lambda service: service.redirect(times=9), "never followed"),
        (lambda service: service.stop(), "could not be reached"),
    ],
)
def test_a_broken_service_gets_a_plain_message(visit, service, fault, message):
    fault(service)
    assert visit().text.count(message) == 4  # Three panels, and the list of monitors.


@pytest.mark.parametrize("record", RECORDS)
def test_an_unknown_record_is_a_404_that_explains_itself(visit, record):
    assert "no such record" in visit(record, status=404).text


def test_once_enough_threads_wait_on_the_service_no_more_do(visit, service):
    service.hang(times=9)
    with ExitStack() as waiting:
        assert all(waiting.enter_context(cache.waiting_slot()) for _ in range(6))
        assert "has not answered yet" in visit().text
        assert "Too many requests" in visit(f"reports/{COMPLETED}/download.csv", status=424).text


def test_a_csv_download_cannot_run_a_formula(visit, service):
    service.fail(200, b"section,key,count\nsource,=cmd(),1\n", {"Content-Type": "text/csv"})
    response = visit(f"reports/{COMPLETED}/download.csv")
    assert response.text == "section,key,count\r\nsource,'=cmd(),1\r\n"


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_409_explains_the_state_and_saves_no_file(visit, format):
    response = visit(f"reports/{HELD}/download.{format}", status=409)
    assert "Held" in response.text and "req-" in response.text
    assert "Content-Disposition" not in response


@pytest.mark.parametrize("format", ["csv", "json"])
def test_a_proxys_page_is_not_saved_as_a_report(visit, service, format):
    service.fail(200, "<h1>Sign in to the network</h1>")
    assert "Content-Disposition" not in visit(f"reports/{COMPLETED}/download.{format}", status=424)


def test_freshness_is_that_of_the_providers_behind_the_figures(visit):
    assert "5\xa0days, 3\xa0hours ago <small" in visit(provider="YouTube", days=30).text


def test_a_service_that_never_answers_is_given_up_on(visit, service, monkeypatch):
    monkeypatch.setattr("ingest.kinds.spectra.client.SECONDS", 0.2)
    service.hang()
    assert "did not answer in time" in visit("topics/").text

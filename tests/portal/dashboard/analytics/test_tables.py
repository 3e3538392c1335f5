import csv
import io

import pytest

from ingest.kinds.spectra.models import CachedReply
from tests.ingest.kinds.spectra.conftest import direct, problem
from tests.portal.dashboard.analytics.test_pages import COMPLETED, HELD, link

COUNTED = {
    "days": ("trends", "dateUtc", "evidenceCount"),
    "sentiment": ("sentiment", "key", "count"),
    "countries": ("countries", "name", "evidenceCount"),
    "providers": ("sources", "key", "count"),
}


def rows(response):
    assert response["Content-Disposition"].startswith("attachment")
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def spelled(name):
    return name.lower().replace("_analyzed", " analysed")


@pytest.mark.parametrize("table", COUNTED)
def test_a_table_has_the_services_figures_and_their_basis_and_is_not_kept(visit, service, table):
    address = link(visit(days=30, language="en"), f'Download CSV<span class="[^"]+"> of {table}')
    CachedReply.objects.all().delete()
    found = rows(visit(address))
    assert not CachedReply.objects.exists()

    sent = {name: service.requests[-1].param(name) for name in ("from", "asOfUtc", "language")}
    assert all(sent.values())
    truth = direct(service, "/analytics/summary", **sent).json()
    section, key, count = COUNTED[table]
    expected = {spelled(entry[key]): str(entry[count]) for entry in truth[section]}
    counts = {next(iter(row.values())).lower(): row.get("All", row.get("Items")) for row in found}
    assert expected and counts.items() >= expected.items()
    for row in found:
        assert row["Sample size"] == str(truth["sampleSize"])
        assert row["Evidence count"] == str(truth["totalEvidenceCount"])
        assert row["Truncated"] == ("yes" if truth["truncated"] else "no")
        assert "Language: en" in row["Filters"]
        assert all(caveat in row["Caveats"] for caveat in [*truth["limitations"], "Sample data"])


def test_a_day_with_no_figure_is_empty_and_truncation_is_told(visit):
    found = rows(visit("tables/days.csv", days=31))
    assert len(found) == 31
    assert any(row["All"] == row["Neutral"] == "" for row in found)
    assert found[0]["Truncated"] == "yes" and "undercount" in found[0]["Caveats"]


def test_an_empty_table_still_says_what_it_rests_on(visit):
    [row] = rows(visit("tables/providers.csv", q="nothing has these words"))
    assert (row["Provider"], row["Sample size"]) == ("", "0")


def test_the_services_words_stay_text(visit, service):
    reply = direct(service, "/analytics/summary").json()
    names = ["=1+1", 'Côte "d\'Ivoire",\n@x']
    reply["sources"] = [{"key": name, "count": 1} for name in names]
    service.fail(200, reply, path="/analytics/summary")
    assert [row["Provider"] for row in rows(visit("tables/providers.csv"))] == ["'=1+1", names[1]]


def test_a_reports_tables_download_unless_it_has_no_results(visit, service):
    address = link(visit(f"reports/{COMPLETED}/"), 'Download CSV<span class="[^"]+"> of countries')
    truth = direct(service, f"/reports/{COMPLETED}").json()["results"]
    row = rows(visit(address))[0]
    assert row["Sample size"] == str(truth["sampleSize"]) and "Weekly round-up" in row["Filters"]
    assert "holding it back" in visit(f"reports/{HELD}/tables/days.csv", 409).text


def test_a_refusal_saves_no_file_and_says_why(visit, service):
    visit("tables/nonsense.csv", 404)
    assert "Atlantis" in visit("tables/days.csv", 400, country="Atlantis").text
    assert not service.requests
    service.fail(503, problem(503), path="/analytics/summary")
    refused = visit("tables/days.csv", 424, country="FR")
    assert "req-quote-me" in refused.text and "Content-Disposition" not in refused
    assert link(refused, "Back to the figures").endswith("?country=FR")


@pytest.mark.parametrize(
    ("status", "code", "heading"),
    [
        (403, "insufficient_scope", "The credential lacks a scope"),
        (403, "access_denied", "SPECTRA denied access"),
        (503, "temporarily_unavailable", "This could not be loaded"),
    ],
)
def test_a_page_with_no_data_is_headed_by_the_cause(visit, service, status, code, heading):
    service.fail(status, problem(status, code), path="/reports")
    assert f"<h2>{heading}</h2>" in visit("reports/").text

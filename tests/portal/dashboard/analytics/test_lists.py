import pytest

from ingest.kinds.spectra.models import CachedReply
from portal.dashboard.analytics import actions, lists
from tests.ingest.kinds.spectra.conftest import direct, problem
from tests.portal.dashboard.analytics.test_pages import link
from tests.portal.dashboard.analytics.test_tables import rows


@pytest.mark.parametrize(
    ("name", "path", "filters", "told"),
    [
        ("evidence", "/content", "days=30&language=en", "Language: en"),
        ("monitors", "/monitors", "status=Active", "State: Active"),
        ("reports", "/reports", "", ""),
    ],
)
def test_a_list_downloads_whole_under_its_filters_and_is_not_kept(
    visit, service, name, path, filters, told
):
    address = link(visit(f"{name}/?pageSize=2&page=2&{filters}"), "Download CSV")
    CachedReply.objects.all().delete()
    before = len(service.requests)
    found = rows(visit(address))
    assert not CachedReply.objects.exists()

    sent = list(service.requests)[before:]
    [as_of] = {request.param("asOfUtc") for request in sent}
    assert as_of and len(sent) == -(-len(found) // 100)
    pages = [direct(service, path, **request.query).json() for request in sent]
    assert [row["Id"] for row in found] == [item["id"] for page in pages for item in page["items"]]
    basis = {(row["Records in all"], row["Truncated"], told in row["Filters"]) for row in found}
    assert basis == {(str(len(found)), "no", True)}


def test_a_long_list_stops_at_the_limit_and_says_so(visit, service, monkeypatch):
    monkeypatch.setattr(actions, "MOST_PAGES", 2)
    monkeypatch.setattr(lists, "MOST_ROWS", 200)
    found = rows(visit(link(visit("evidence/", days=31), "Download CSV of the first 200")))
    assert (len(found), found[0]["Truncated"]) == (200, "yes")
    assert int(found[0]["Records in all"]) > 200 and "From (UTC)" in found[0]["Filters"]


def test_a_title_stays_text_and_a_withheld_reading_is_not_neutral(visit, service):
    reply = direct(service, "/content").json()
    item = reply["items"][0] | {"title": "=1+1"}
    item["sentiment"] |= {"state": "withheld", "label": "neutral"}
    service.fail(200, reply | {"items": [item], "hasMore": False}, path="/content")
    [row] = rows(visit("lists/evidence.csv"))
    assert (row["Title"], row["Sentiment"]) == ("'=1+1", "Withheld")


def test_a_list_that_fails_halfway_saves_no_file(visit, service):
    visit("lists/nonsense.csv", 404)
    assert "Atlantis" in visit("lists/evidence.csv", 400, country="Atlantis").text
    first = direct(service, "/content").json()
    service.fail(200, first, path="/content")
    service.fail(503, problem(503), path="/content")
    refused = visit("lists/evidence.csv", 424, country="FR")
    assert "req-quote-me" in refused.text and "Content-Disposition" not in refused
    assert link(refused, "Back to the list").endswith("/evidence/?country=FR")

    service.fail(200, first | {"asOfUtc": "soon"}, path="/content")
    assert "damaged" in visit("lists/evidence.csv", 424).text

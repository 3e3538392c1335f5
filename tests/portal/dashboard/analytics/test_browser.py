import csv
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ingest.kinds.spectra.sandbox.sample_data import identifier
from tests.browsing import assert_accessible
from tests.equipment import eventually
from tests.ingest.kinds.spectra.conftest import problem
from tests.portal.dashboard.analytics.conftest import ROOT
from tests.portal.dashboard.analytics.test_pages import COMPLETED, HELD, PAGES


@pytest.fixture
def page(spectra, page_as, admin, monkeypatch):
    monkeypatch.setattr("ingest.kinds.spectra.client.SECONDS", 120)  # Outlasts a held reply.
    return page_as(admin)


def test_filters_live_in_the_url_and_the_back_button_undoes_them(page, service, patient):
    page.goto(ROOT + "evidence/?days=30")
    for country in ("France", "Japan"):
        page.get_by_label("Countries", exact=True).fill(country)
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("checkbox", name=country)).to_be_checked()
    assert service.requests[-1].param("country") == "FR,JP"
    page.go_back()
    expect(page.get_by_role("checkbox")).to_have_count(1)
    rows = page.locator(".records tbody tr")
    expect(rows.filter(has_text="France")).to_have_count(25)
    page.get_by_role("link", name="Sentiment").click()
    expect(page.get_by_role("checkbox", name="France")).to_be_checked()
    expect(page.get_by_role("button", name="30 days")).to_have_attribute("aria-current", "true")


def test_paging_carries_the_services_own_timestamp_unchanged(page, service, patient):
    page.goto(ROOT + "evidence/")
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.get_by_text("26 to 50 of")).to_be_visible()
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page.get_by_text("51 to 75 of")).to_be_visible()
    first, second, third = (r.param("asOfUtc") for r in service.requests if "content" in r.path)
    assert first is None and second == third and len(second.partition(".")[2]) == len("1234567Z")


def test_a_report_downloads_in_both_formats(page):
    page.goto(ROOT + "reports/")
    page.get_by_role("link", name="[SAMPLE] Weekly round-up").click()
    saved = {}
    for format in ("csv", "json"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"({format})").click()
        assert download.value.suggested_filename == f"spectra-report-{COMPLETED}.{format}"
        saved[format] = Path(download.value.path()).read_text()
    assert f"sampleSize,{json.loads(saved['json'])['results']['sampleSize']}\n" in saved["csv"]


def test_a_slow_panel_holds_up_no_other_and_fills_in_by_itself(page, service):
    slow = service.hold(path="/status")
    page.goto(ROOT)
    expect(page.get_by_role("heading", name="Evidence by day")).to_be_visible()
    expect(page.locator("#panel-collection")).to_contain_text("has not answered yet")
    slow.release()
    expect(page.locator("#panel-collection")).to_contain_text("Actively collected")
    assert sum("/status" in request.path for request in service.requests) == 1


def test_a_preset_keeps_what_was_typed_and_enter_keeps_the_preset(page, patient):
    page.goto(ROOT + "?from=2026-01-01&to=2026-01-02")
    page.get_by_label("Countries", exact=True).fill("France")
    page.get_by_role("button", name="14 days").click()
    expect(page.get_by_role("checkbox", name="France")).to_be_checked()
    expect(page.locator(".days tbody tr")).to_have_count(14)
    page.get_by_label("Countries", exact=True).fill("Japan")
    page.keyboard.press("Enter")
    expect(page.get_by_role("checkbox", name="Japan")).to_be_checked()
    expect(page.get_by_role("button", name="14 days")).to_have_attribute("aria-current", "true")


def test_the_filters_outlast_an_item_and_tabs_with_filters_of_their_own(page, service, patient):
    def open_tab(name):
        page.get_by_role("navigation", name="Analytics").get_by_role("link", name=name).click()

    page.goto(ROOT + "evidence/?days=14&country=FR&provider=Rss")
    page.locator(".records tbody a").first.click()
    open_tab("Evidence")
    expect(page.get_by_role("checkbox", name="France")).to_be_checked()
    open_tab("Monitors")
    expect(page.get_by_label("Provider")).to_have_value("")
    page.get_by_label("Name").fill("Youth")
    page.get_by_role("button", name="Apply").click()
    page.get_by_role("link", name="Clear").click()
    page.get_by_role("link", name="Youth academies").click()
    open_tab("Overview")
    expect(page.get_by_role("checkbox", name="France")).to_be_checked()
    expect(page.get_by_label("Provider", exact=True)).to_have_value("Rss")
    expect(page.get_by_label("Text")).to_have_value("")
    page.get_by_role("link", name="Clear").click()
    expect(page.get_by_role("checkbox")).to_have_count(0)


def test_one_countrys_14_days_download_as_shown_from_a_slow_service(page, service):
    slow = service.hold(path="/analytics/sentiment")
    page.goto(ROOT + "sentiment/?days=14&country=FR")
    expect(page.get_by_role("heading", name="Waiting for SPECTRA")).to_be_visible()
    slow.release()
    expect(page.locator(".days tbody tr")).to_have_count(14)
    shown = page.locator(".days tbody td:first-of-type").all_inner_texts()

    slow = service.hold(path="/analytics/summary")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV of days").click(no_wait_after=True)
        eventually(lambda: "/analytics/summary" in service.requests[-1].path)
        slow.release()
    assert download.value.suggested_filename.startswith("spectra-days-FR-from-")
    rows = list(csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines()))
    assert [row["All"] or "No figure from SPECTRA" for row in rows] == shown
    assert "Countries: France" in rows[0]["Filters"]


def test_axe_finds_nothing(page, service, patient):
    service.fail(503, problem(503), path="/status")
    for path in [
        "?days=14&country=GB",
        "?q=" + "x" * 101,
        *PAGES,
        f"evidence/{service.records[0].wire['id']}/",
        f"monitors/{identifier('Youth academies')}/",
        f"reports/{COMPLETED}/",
        f"reports/{HELD}/download.csv",
        "check/",
    ]:
        page.goto(ROOT + path)
        assert_accessible(page)
    page.get_by_role("button", name="Check connection").click()
    expect(page.get_by_text("Every trial passed.")).to_be_visible()
    assert_accessible(page)

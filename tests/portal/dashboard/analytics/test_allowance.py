"""The rate limit, across real web processes."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

from ingest.kinds.spectra.client import PER_MINUTE
from tests.equipment import eventually
from tests.portal.dashboard.analytics.conftest import ROOT
from tests.portal.dashboard.analytics.editors import editors_of
from tests.portal.dashboard.analytics.test_pages import PAGES


def test_ten_editors_on_two_processes_stay_under_sixty_requests_a_minute(node, service):
    node.settings["PORTAL_WEB_PROCESSES"] = "1"
    servers = [node.serve("--only", "web") for _ in range(2)]
    editors = editors_of(node, service, 10)

    def browse(paths_of):
        def as_editor(number):
            url = servers[number % 2].url + ROOT
            return [editors[number].get(url + p).raise_for_status().text for p in paths_of(number)]

        with ThreadPoolExecutor(10) as pool:
            return "".join(page for pages in pool.map(as_editor, range(10)) for page in pages)

    # The same pages cost a few requests between them, and nobody is turned away.
    eventually(lambda: "Evidence by day" in browse(lambda number: [""]))
    before = len(service.requests)
    assert "allowance" not in browse(lambda number: PAGES)
    assert len(service.requests) - before < 10 * len(PAGES) / 2

    # Searches of their own run into the limit. The sandbox would refuse a 61st in any minute.
    searches = count()
    eventually(lambda: "allowance" in browse(lambda number: [f"?q={next(searches)}"]), 180)
    browse(lambda number: [f"?q={next(searches)}"])
    eventually(lambda: len(service.requests) >= PER_MINUTE)
    assert not service.refused

"""Each list of records as rows for a spreadsheet. As in `tables`, every row carries its basis."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ingest.kinds.spectra import routes, schema
from ingest.kinds.spectra.query import MAX_PAGE_SIZE, ROLES, instant
from portal.dashboard.analytics import wording
from portal.dashboard.analytics.tables import NOT_NEUTRAL, NOT_RESIDENCE, Row, timestamp

MOST_PAGES = 10  # Each is a request, of the few that everyone shares in a minute.
MOST_ROWS = MOST_PAGES * MAX_PAGE_SIZE


@dataclass(frozen=True)
class CsvList:
    route: routes.Route[Any]
    columns: dict[str, Callable[[Any], object]]
    caveats: tuple[str, ...] = ()

    def sheet(self, pages: Sequence[schema.ResultPage[Any]], selection: str) -> Iterator[Row]:
        basis = {
            "Records in all": pages[-1].total_count,
            "Truncated": "yes" if pages[-1].has_more else "no",
            "As of (UTC)": timestamp(instant(pages[0].as_of_utc)),
            "Filters": selection,
            "Caveats": " ".join(self.caveats),
        }
        yield [*self.columns, *basis]
        records = {record.id: record for page in pages for record in page.items}  # Pages may shift.
        for record in records.values():
            yield [*(cell(record) for cell in self.columns.values()), *basis.values()]
        if not records:
            yield [*[""] * len(self.columns), *basis.values()]


def _places(role: str) -> Callable[[schema.Evidence], str]:
    return lambda item: wording.places(item, role)


LISTS = {
    "evidence": CsvList(
        routes.evidence,
        {
            "Title": lambda item: item.title or "",
            "Provider": lambda item: wording.provider(item.provider),
            "Published (UTC)": lambda item: timestamp(item.published_at_utc),
            "Collected (UTC)": lambda item: timestamp(item.collected_at_utc),
            "Sentiment": lambda item: wording.reading(item.sentiment),
            **{f"Countries, by {role}": _places(role) for role in ROLES},
            "Language": lambda item: item.language or "",
            "Link": lambda item: item.canonical_url or "",
            "External id": lambda item: item.external_id or "",
            "Redistribution": lambda item: wording.plain(item.redistribution_mode),
            "Id": lambda item: item.id,
        },
        (
            "An empty cell is withheld or unknown.",
            NOT_NEUTRAL,
            NOT_RESIDENCE,
            "Each provider’s policy limits passing its items on.",
            "SPECTRA removes records for privacy, so download this again rather than keep it.",
        ),
    ),
    "monitors": CsvList(
        routes.monitors,
        {
            "Monitor": lambda monitor: monitor.name,
            "State": lambda monitor: wording.plain(monitor.state),
            "Stale": lambda monitor: "yes" if monitor.stale else "no",
            "Last collection (UTC)": lambda monitor: timestamp(
                monitor.last_successful_collection_at_utc
            ),
            "Last run": lambda monitor: (
                wording.plain(run.state) if (run := monitor.last_run) else ""
            ),
            "Providers": lambda monitor: ", ".join(map(wording.provider, monitor.sources)),
            "Items": lambda monitor: monitor.stored_evidence_count,
            "Id": lambda monitor: monitor.id,
        },
        ("One item can match several monitors, so the rows do not add up.",),
    ),
    "reports": CsvList(
        routes.reports,
        {
            "Report": lambda report: report.title,
            "State": lambda report: wording.plain(report.state),
            "Generated (UTC)": lambda report: timestamp(report.generated_at_utc),
            "Expires (UTC)": lambda report: timestamp(report.expires_at_utc),
            "Id": lambda report: report.id,
        },
        ("Only unexpired reports that were shared in SPECTRA are listed.",),
    ),
}

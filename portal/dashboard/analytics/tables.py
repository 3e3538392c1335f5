"""Each table of figures as rows for a spreadsheet.

Every row carries what its figures rest on, so that sorting or copying cannot part the two.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from ingest.kinds.spectra import schema
from portal.dashboard.analytics import charts, wording

Row = list[object]

NOT_NEUTRAL = "Only positive, neutral, negative and mixed are readings. The rest are not neutral."
NOT_RESIDENCE = "A country never means an author’s nationality or residence."


@dataclass(frozen=True)
class CsvTable:
    headings: tuple[str, ...]
    rows: Callable[[schema.Analytics], Iterator[Row]]
    caveats: tuple[str, ...] = ()

    def sheet(self, figures: schema.Analytics, selection: str) -> Iterator[Row]:
        """`selection` says in words which evidence was counted."""
        basis = {
            "Sample size": figures.sample_size,
            "Evidence count": figures.total_evidence_count,
            "Truncated": "yes" if figures.truncated else "no",
            "From (UTC)": timestamp(figures.from_utc),
            "Until (UTC)": timestamp(figures.to_utc),
            "Last collection (UTC)": timestamp(wording.last_collection(figures)),
            "Filters": selection,
            "Caveats": " ".join([*_caveats(figures), *self.caveats]),
        }
        yield [*self.headings, *basis]
        for row in list(self.rows(figures)) or [[]]:  # An empty table still has its basis.
            yield [*row, *[""] * (len(self.headings) - len(row)), *basis.values()]


def _caveats(figures: schema.Analytics) -> Iterator[str]:
    if wording.is_sample(figures):
        yield "Sample data: SPECTRA marks some or all of it as invented. Do not report it."
    if figures.truncated:
        yield "The sample is truncated, so any figure may be an undercount."
    yield from figures.limitations
    yield f"Items are dated by {figures.date_basis}."


def timestamp(when: datetime | None) -> str:
    return f"{when:%Y-%m-%d %H:%M:%S}" if when else ""


def _days(figures: schema.Analytics) -> Iterator[Row]:
    for column in charts.trend(figures, charts.no_link).columns:
        yield [column.day] if column.total is None else [column.day, column.total, *column.counts]


def _sentiment(figures: schema.Analytics) -> Iterator[Row]:
    bars = charts.sentiment(figures, charts.no_link)
    for bar in bars.ranked + bars.apart:
        yield [bar.name, bar.band.capitalize(), bar.count]


def _countries(figures: schema.Analytics) -> Iterator[Row]:
    for country in charts.ranked_countries(figures):
        known_by = ", ".join(map(wording.plain, country.provenance))
        code, role = country.country_iso_code, country.geography_role
        yield [country.name, code, country.evidence_count, role, known_by]
    for bar in charts.countries(figures, charts.no_link).apart:
        yield [bar.name, "", bar.count]


def _providers(figures: schema.Analytics) -> Iterator[Row]:
    for bar in charts.providers(figures, charts.no_link).ranked:
        yield [bar.name, bar.count]


TABLES = {
    "days": CsvTable(
        ("Day (UTC)", "All", *charts.Trend.states),
        _days,
        (
            "An empty cell is a day with no figure from SPECTRA, which is not zero.",
            "The first and last days count only the hours inside the range.",
            NOT_NEUTRAL,
        ),
    ),
    "sentiment": CsvTable(("Sentiment", "Band", "Items"), _sentiment, (NOT_NEUTRAL,)),
    "countries": CsvTable(
        ("Country", "Code", "Items", "Role", "Provenance"),
        _countries,
        (
            "One item can count for several countries, so the rows do not add up.",
            NOT_RESIDENCE,
        ),
    ),
    "providers": CsvTable(("Provider", "Items"), _providers),
}

"""Each table of figures as rows for a spreadsheet.

Every row carries what its figures rest on, so that sorting or copying cannot part the two.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from ingest.kinds.spectra import wire
from portal.dashboard.analytics import charts, wording

Row = list[object]

NOT_NEUTRAL = "Only positive, neutral, negative and mixed are readings. The rest are not neutral."


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: Callable[[wire.Analytics], Iterator[Row]]
    caveats: tuple[str, ...] = ()

    def sheet(self, figures: wire.Analytics, selection: str) -> Iterator[Row]:
        """`selection` says in words which evidence was counted."""
        basis = {
            "Sample size": figures.sample_size,
            "Evidence count": figures.total_evidence_count,
            "Truncated": "yes" if figures.truncated else "no",
            "From (UTC)": _moment(figures.from_utc),
            "Until (UTC)": _moment(figures.to_utc),
            "Last collection (UTC)": _moment(wording.last_collection(figures)),
            "Filters": selection,
            "Caveats": " ".join([*_caveats(figures), *self.caveats]),
        }
        yield [*self.headings, *basis]
        for row in list(self.rows(figures)) or [[]]:  # An empty table still has its basis.
            yield [*row, *[""] * (len(self.headings) - len(row)), *basis.values()]


def _caveats(figures: wire.Analytics) -> Iterator[str]:
    if wording.is_sample(figures):
        yield "Sample data: SPECTRA marks some or all of it as invented. Do not report it."
    if figures.truncated:
        yield "The sample is truncated, so any figure may be an undercount."
    yield from figures.limitations
    yield f"Items are dated by {figures.date_basis}."


def _moment(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M:%S}" if moment else ""


def _days(figures: wire.Analytics) -> Iterator[Row]:
    for column in charts.trend(figures, charts.no_drill).columns:
        yield [column.day] if column.total is None else [column.day, column.total, *column.counts]


def _sentiment(figures: wire.Analytics) -> Iterator[Row]:
    bars = charts.sentiment(figures, charts.no_drill)
    for bar in bars.ranked + bars.apart:
        yield [bar.name, bar.band.capitalize(), bar.count]


def _countries(figures: wire.Analytics) -> Iterator[Row]:
    for country in charts.ranked_countries(figures):
        known_by = ", ".join(map(wording.plain, country.provenance))
        code, role = country.country_iso_code, country.geography_role
        yield [country.name, code, country.evidence_count, role, known_by]
    for bar in charts.countries(figures, charts.no_drill).apart:
        yield [bar.name, "", bar.count]


def _providers(figures: wire.Analytics) -> Iterator[Row]:
    for bar in charts.providers(figures, charts.no_drill).ranked:
        yield [bar.name, bar.count]


TABLES = {
    "days": Table(
        ("Day (UTC)", "All", *charts.Trend.states),
        _days,
        (
            "An empty cell is a day with no figure from SPECTRA, which is not zero.",
            "The first and last days count only the hours inside the range.",
            NOT_NEUTRAL,
        ),
    ),
    "sentiment": Table(("Sentiment", "Band", "Items"), _sentiment, (NOT_NEUTRAL,)),
    "countries": Table(
        ("Country", "Code", "Items", "Role", "Provenance"),
        _countries,
        (
            "One item can count for several countries, so the rows do not add up.",
            "A country never means an author’s nationality or residence.",
        ),
    ),
    "providers": Table(("Provider", "Items"), _providers),
}

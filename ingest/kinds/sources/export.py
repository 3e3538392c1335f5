"""Sources and import results as CSV."""

from collections.abc import Iterable

from ingest.kinds.sources.models import Import, Source
from ingest.spreadsheet import safe_csv


def sources_csv(sources: Iterable[Source]) -> bytes:
    rows = (
        (one.key, one.type, one.name, one.link, one.state, one.added_at.isoformat())
        for one in sources
    )
    return _csv(("id", "type", "identity", "link", "state", "added"), rows)


def result_csv(job: Import) -> bytes:
    rows = (
        (row.number, row.typed, row.domain, row.get_fate_display(), row.reason)
        for row in job.rows.all()
    )
    return _csv(("row", "address", "site", "result", "reason"), rows)


def _csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = safe_csv([header, *rows])
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark.

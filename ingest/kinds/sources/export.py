"""Sources and import results as CSV."""

import codecs
import csv
import io
from collections.abc import Iterable

from ingest.kinds.sources.models import Import, Source
from ingest.spreadsheet import defused


def sources_csv(sources: Iterable[Source]) -> bytes:
    rows = (
        (
            source.key,
            source.type,
            source.name,
            source.link,
            source.state,
            source.added_at.isoformat(),
        )
        for source in sources
    )
    return _csv(("id", "type", "identity", "link", "state", "added"), rows)


def result_csv(job: Import) -> bytes:
    rows = (
        (row.number, row.typed, row.domain, row.get_fate_display(), row.reason)
        for row in job.rows.all()
    )
    return _csv(("row", "address", "site", "result", "reason"), rows)


def _csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    body = defused(text.getvalue().encode())
    return body if body.isascii() else codecs.BOM_UTF8 + body  # Or Excel garbles it.

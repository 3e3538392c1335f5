"""What people do to imports: preview, start and stop them. `importer` does the adding."""

from django.db import transaction

from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.roles import Actor, Can, require
from editorial.words import printable
from ingest import polling
from ingest.models import Connection
from ingest.sources import importfile, verbs
from ingest.sources.address import AddressError, domain_of, either_spelling
from ingest.sources.models import Import, ImportRow, Source

Fate, State = ImportRow.Fate, Import.State


def preview(
    *, connection: Connection, data: bytes, title: str, column: str = "", by: Actor
) -> Import:
    """Work out each row's fate against the feed as it stands. Nothing is added."""
    require(by, Can.MANAGE_SOURCES)
    found = importfile.read(data, column=column)
    sites = {source.site: source for source in verbs.list_sources(connection=connection, by=by)}
    reading = f"The addresses were read from column {found.reference}."
    if found.headings:
        headings = ", ".join(f"“{heading[:60]}”" for heading in found.headings[:10])
        reading += f" Taken as headings: {headings}."
    with transaction.atomic():
        job = connection.imports.create(
            title=printable(title)[:200], reading=printable(reading), actor=str(by)
        )
        first_rows: dict[str, int] = {}
        ImportRow.objects.bulk_create(
            _judge(ImportRow(job=job, number=number), typed, sites, first_rows)
            for number, typed in found.entries
        )
    return job


def start(*, job: Import, by: Actor) -> None:
    """Hand a previewed or stopped import to the connection's next poll."""
    require(by, Can.MANAGE_SOURCES)
    with transaction.atomic():
        idle = Import.objects.filter(pk=job.pk, state__in=[State.PREVIEW, State.STOPPED])
        if not idle.update(state=State.RUNNING, reason="", actor=str(by)):
            raise Refused("This import has already been started.")
        detail = f"{job.connection}: {job.tally()[Fate.WAITING]} to add"
        AuditEntry.write(by, "Started an import", job, detail)
        job.connection.update(has_stored=True)  # Its rows are meant for this feed and no other.
        polling.wake(job.connection)


def stop(*, job: Import, by: Actor) -> None:
    """Add no more. What was added stays."""
    require(by, Can.MANAGE_SOURCES)
    with transaction.atomic():
        running = Import.objects.filter(pk=job.pk, state=State.RUNNING)
        if running.update(state=State.STOPPED, reason=f"{by} stopped it."):
            AuditEntry.write(by, "Stopped an import", job, str(job.connection))


def _judge(
    row: ImportRow, typed: str, sites: dict[str, Source], first_rows: dict[str, int]
) -> ImportRow:
    row.typed = printable(typed[:300])
    try:
        row.domain = domain_of(typed)
    except AddressError as error:
        row.fate, row.reason = Fate.REFUSED, str(error) if typed else "This row has no address."
        return row
    site = either_spelling(row.domain)
    if site in sites:
        row.fate, row.reason = Fate.ALREADY, verbs.already_there(sites[site])
    elif site in first_rows:
        row.fate, row.reason = Fate.REPEATED, f"The same site as row {first_rows[site]}."
    else:
        first_rows[site] = row.number
    return row

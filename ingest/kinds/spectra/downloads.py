"""A report's file, on its way from SPECTRA to an editor. Nothing of it is kept."""

import csv
from uuid import UUID

from ingest.kinds.spectra import client, routes
from ingest.kinds.spectra.client import Failure
from ingest.kinds.spectra.query import Query
from ingest.models import Connection
from ingest.spreadsheet import defused

CONTENT_TYPES = {"json": "application/json", "csv": "text/csv; charset=utf-8"}


def download(connection: Connection, report: UUID, format: str) -> bytes | Failure:
    call = routes.download(Query(format=format), id=report)
    reply = client.send(connection, call)
    if isinstance(reply, Failure):
        return reply
    if format == "json":
        envelope = client.decode(call, reply.body)
        return envelope if isinstance(envelope, Failure) else reply.body
    unreadable = Failure("What SPECTRA sent is not a readable CSV file.")
    if not reply.headers.get("content-type", "").lower().startswith("text/csv"):
        return unreadable
    try:
        return defused(reply.body)
    except (csv.Error, UnicodeError):
        return unreadable

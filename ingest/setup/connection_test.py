"""Testing a credential while the admin waits, with or without a worker."""

from typing import Literal

from django.utils import timezone
from msgspec import Struct

from editorial.roles import Actor, Can, require
from ingest.kinds.contentfeed import step1_fetch
from ingest.models import Connection
from ingest.network.errors import UpstreamError
from ingest.schedule import polling


class Trial(Struct, frozen=True):
    outcome: Literal["accepted", "failed", "not tried"]
    reason: str = ""


def try_credential(*, connection: Connection, by: Actor) -> Trial:
    require(by, Can.MANAGE_CONNECTIONS)
    polling.skip_wait(connection)
    if reason := polling.obstacle(connection):
        return Trial("not tried", reason)
    if connection.kind == Connection.Kind.CONTENTFEED:
        return _try_feed(connection)
    # A pass of the other kinds is short, and a content token has no route without effects.
    result = polling.run(connection)
    if not result.asked:
        return Trial("not tried", result.summary)
    return Trial("failed", result.summary) if connection.failures else Trial("accepted")


def _try_feed(connection: Connection) -> Trial:
    """One page, checked and not stored: a whole snapshot may take minutes."""
    started = timezone.now()
    try:
        step1_fetch.probe(connection)
    except UpstreamError as error:
        polling.failed(connection, error, started)
        advice = "Check the address, the organization, the feed and the key."
        return Trial("failed", f"{error} {advice}")
    if connection.untested:  # Otherwise its trouble may lie past the first page.
        polling.accepted(connection)
    return Trial("accepted")

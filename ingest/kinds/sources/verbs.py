"""What people do to a feed's sources. Each answers with what the service said."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum

from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.roles import Actor, Can, require
from ingest.kinds.sources import adding, client, mirror
from ingest.kinds.sources.address import domain_of
from ingest.kinds.sources.audit_actions import SourceAction
from ingest.kinds.sources.models import Listing, Source
from ingest.models import Connection
from ingest.network import http
from ingest.network.errors import UpstreamError
from ingest.schedule import polling

BACKFILL = (
    "Adding a site starts a backfill of its last 14 days. "
    "A disabled feed takes nothing in until it is enabled."
)
GAP = "What a source publishes while it is disabled will not be backfilled."


class Change(StrEnum):
    ENABLE = "enable"
    DISABLE = "disable"
    REMOVE = "remove"

    @property
    def done(self) -> str:
        return f"{self.capitalize()}d"


@dataclass
class Outcome:
    change: Change
    changed: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        if not self.changed:
            return ""
        which = (
            ", ".join(self.changed) if len(self.changed) <= 3 else f"{len(self.changed)} sources"
        )
        return f"{self.change.done} {which}." + (f" {GAP}" if self.change is Change.DISABLE else "")


class Unchanged(Refused):
    """One source was not changed, for a reason that says nothing of the others."""


def list_sources(
    *, connection: Connection, by: Actor, seconds: float = http.TOTAL_SECONDS
) -> list[Source]:
    require(by, Can.MANAGE_SOURCES)
    with _in_words(connection):
        return mirror.refresh(connection, seconds)


def add(*, connection: Connection, address: str, by: Actor) -> str:
    """Add the whole site that an address is on, and say how that went."""
    require(by, Can.MANAGE_SOURCES)
    domain = domain_of(address)
    if wait := adding.claim_turn(connection):
        raise Refused(
            f"Adding has to wait: the service takes {adding.ADDS_A_MINUTE} adds a minute. "
            f"Try again in {client.in_seconds(wait)}, or import it: an import waits its turn."
        )
    with _in_words(connection):
        source = adding.send(connection, domain)
    if not source:
        return already_there(mirror.holding(connection, domain))
    audit(by, SourceAction.ADDED, connection, source)
    return f"Added {source}. {BACKFILL}"


def change(*, connection: Connection, change: Change, keys: Sequence[str], by: Actor) -> Outcome:
    """Enable, disable or remove sources in turn, up to a failure that the rest would share."""
    require(by, Can.MANAGE_SOURCES)
    outcome, untried = Outcome(change), list(dict.fromkeys(keys))
    while untried:
        key = untried.pop(0)
        known = connection.sources.filter(key=key).first() if key.isprintable() else None
        try:
            with _in_words(connection):
                source = _apply(connection, change, key, known)
        except Refused as refusal:
            outcome.failures.append(f"Could not {change} {known or key[:60]!s}. {refusal}")
            if untried and not isinstance(refusal, Unchanged):
                outcome.failures.append(f"{len(untried)} more were not tried.")
                break
        else:
            outcome.changed.append(str(source))
            audit(by, SourceAction[change.done.upper()], connection, source)
    return outcome


def allow_changes(*, connection: Connection, by: Actor) -> None:
    """Forget a 403: only trying a change can show that the feed is no longer read-only."""
    require(by, Can.MANAGE_SOURCES)
    Listing.of(connection).update(refused_entry="")


def already_there(source: Source | None) -> str:
    if not source:
        return "The feed already has this site."
    return f"The feed already has {source}{'' if source.enabled else ', which is disabled'}."


def audit(
    actor: "Actor | str", action: SourceAction, connection: Connection, source: Source
) -> None:
    AuditEntry.write(actor, action, source, f"{connection}: {source.type} {source.key}")


def _apply(connection: Connection, change: Change, key: str, known: Source | None) -> Source:
    enable = change is Change.ENABLE
    try:
        if change is Change.REMOVE:
            client.remove(connection, key)
            mirror.forget(connection, key)
            return known or Source(key=key, type="source")
        source = mirror.keep(connection, client.set_enabled(connection, key, enable))
    except UpstreamError as error:
        if error.status != 404 and not client.in_doubt(error):
            raise
        gone = error.status == 404  # The source or the whole feed: the list tells which.
        listed = mirror.refresh(connection) if gone else adding.list_again(connection, error)
        found = next((source for source in listed if source.key == key), None)
        # A 404 for a source that we knew may follow our own removal, whose reply was lost.
        if change is Change.REMOVE and known and not found:
            return known
        if not found:
            raise Unchanged("It is not on this feed. Someone may have removed it.") from None
        if change is Change.REMOVE or found.enabled != enable:
            raise
        source = found
    if source.enabled != enable:
        raise Unchanged(f"The service answered that it is still {source.state}. Try again.")
    return source


@contextmanager
def _in_words(connection: Connection) -> Iterator[None]:
    try:
        yield
    except UpstreamError as error:
        if error.status == 401:
            polling.wake(connection)  # Its poll pauses it and raises the alert.
        raise Refused(client.advice(error)) from None

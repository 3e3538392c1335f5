"""What admins do to connections."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.roles import Actor, Can, require
from ingest.audit_actions import ConnectionAction
from ingest.kinds.contentfeed.models import Coverage
from ingest.models import Connection
from ingest.network.errors import UpstreamError
from ingest.schedule import polling
from ingest.setup.secrets import seal
from ingest.signals import retiring

Kind = Connection.Kind

# The options that each kind needs, and those that it may have.
REQUIRED = {Kind.CONTENTFEED: ("organization", "feed"), Kind.SOURCES: ("feed_type", "feed")}
OPTIONAL = {Kind.TOKENS: ("batch", "rule"), Kind.SOURCES: ("auth_header",)}
OPTIONS = ("organization", "feed", "feed_type", "auth_header", "batch", "rule")
SETTINGS = ("kind", "name", "url", "every", "secret_issued_at", *OPTIONS)
UPSTREAM = ("organization", "feed", "feed_type")
LONGEST_SECRET = 4096


def connect(
    *, kind: str, name: str, url: str, secret: str, by: Actor, **options: Any
) -> Connection:
    """Save a connection, or give the one of this name a new secret. It asks the service nothing.

    `options` are other fields of `Connection`. On a known name, those left out stay as they are.
    """
    connection = Connection.objects.filter(name=name).first() or Connection(name=name)
    for field, value in {"kind": kind, "url": url, **options}.items():
        if value is not None:
            setattr(connection, field, value)
    if not secret.strip():
        raise Refused("The secret is empty. Give it on standard input.")
    try:
        return save(connection=connection, secret=secret, by=by)
    except ValidationError as error:
        field, messages = next(iter(error.message_dict.items()))
        raise Refused(f"{field.replace('_', '-')}: {messages[0]}") from None


def retired_under(name: str) -> Connection | None:
    """The connection that adding this name brings back."""
    return Connection.objects.filter(name=name, retired=True).first()


def check(connection: Connection, secret: str) -> None:
    """Fill in the defaults, and raise a `ValidationError` unless these changes may be saved."""
    secret = secret.strip()
    stored = Connection.objects.filter(pk=connection.pk).first()
    connection.url = connection.url.strip().rstrip("/")
    if connection.every is None:
        connection.every = 60 if connection.kind == Kind.CONTENTFEED else 900
    if connection.secret_issued_at is None:
        connection.secret_issued_at = timezone.now()
    connection.full_clean()
    faults = _option_faults(connection)
    if not secret.isascii() or not secret.isprintable() or len(secret) > LONGEST_SECRET:
        faults["secret"] = (
            f"A secret is one line of plain ASCII, {LONGEST_SECRET:,} characters at most."
        )
    elif not secret and not (stored and stored.sealed_secret):
        faults["secret"] = "Type the secret."
    elif not secret and stored and stored.url != connection.url:
        faults["secret"] = "Type the secret. It must be typed again whenever the URL changes."
    if stored and stored.kind != connection.kind:
        faults["kind"] = f"This name is taken by a {stored.kind} connection."
    elif stored and _has_stored(stored):
        taken = "This name has stored another one's data. Connect this one under a new name."
        for field in UPSTREAM:
            if getattr(stored, field) != getattr(connection, field):
                faults[field] = taken
        if secret and stored.token_check != _token_check(connection, secret):
            faults["secret"] = taken
    if twin := _twin(connection, secret):
        faults["secret"] = (
            f"{twin} pulls this token's items already. Each would spend the other's sends."
        )
    if faults:
        raise ValidationError(faults)


def save(*, connection: Connection, secret: str, by: Actor) -> Connection:
    """Store a new or edited connection. An empty secret keeps the stored one."""
    require(by, Can.MANAGE_CONNECTIONS)
    secret = secret.strip()
    is_feed = connection.kind == Kind.CONTENTFEED
    with publication_lock() if is_feed else transaction.atomic():
        stored = Connection.objects.select_for_update().filter(pk=connection.pk).first()
        check(connection, secret)
        if stored and connection.secret_issued_at == stored.secret_issued_at.replace(microsecond=0):
            connection.secret_issued_at = stored.secret_issued_at  # As a form sends it back.
        changes = {
            field: getattr(connection, field)
            for field in SETTINGS
            if getattr(connection, field) != (getattr(stored, field) if stored else None)
        }
        detail = [f"{field}: {value}" for field, value in changes.items() if stored or value]
        if secret:
            detail.append("secret entered")
            if stored and not _has_secret(stored, secret):
                changes.setdefault("secret_issued_at", timezone.now())
            changes |= {"sealed_secret": seal(secret), "paused": "", "retired": False}
            changes["token_check"] = _token_check(connection, secret)
        moved = bool(changes.keys() & UPSTREAM)
        if secret or moved or "auth_header" in changes:  # Its alerts stay until a real success.
            changes |= {"untested": True, "failures": 0, "last_error": ""}
        if not stored:
            connection.save()
        connection.update(**changes, next_poll_at=timezone.now())
        if stored and moved and is_feed:  # Its cursor was the other feed's.
            polling.poller(connection).restart(connection)
        action = ConnectionAction.CHANGED if stored else ConnectionAction.ADDED
        AuditEntry.write(by, action, connection, "; ".join(detail))
    return connection


def pause(*, connection: Connection, by: Actor) -> None:
    with _changing(connection, by):
        if not connection.paused:  # Or the reason for that pause would be lost.
            connection.update(paused=f"{by} paused it.")
            AuditEntry.write(by, ConnectionAction.PAUSED, connection)


def resume(*, connection: Connection, by: Actor) -> None:
    with _changing(connection, by):
        if not connection.sealed_secret:
            raise Refused(f"{connection} has no secret. Enter it again, which ends the pause.")
        if connection.paused:
            connection.update(paused="", next_poll_at=timezone.now())
            AuditEntry.write(by, ConnectionAction.RESUMED, connection)


def sync_soon(*, connection: Connection, by: Actor) -> None:
    """Have a worker poll it at the next tick."""
    require(by, Can.MANAGE_CONNECTIONS)
    polling.skip_wait(connection)
    if reason := polling.obstacle(connection):
        raise Refused(f"{connection} cannot sync now. {reason}")
    polling.wake(connection)


def start_snapshot(*, connection: Connection, by: Actor) -> None:
    """Reconcile a feed from the start. Readers keep what they have until it is complete."""
    if connection.kind != Kind.CONTENTFEED:
        raise Refused("Only a ContentFeed has snapshots.")
    with publication_lock(), _changing(connection, by):
        connection.update(next_poll_at=timezone.now())
        AuditEntry.write(by, ConnectionAction.SNAPSHOT_STARTED, connection)
        polling.poller(connection).restart(connection)


def retire(*, connection: Connection, by: Actor) -> None:
    """Stop using a connection and forget its secret. Connecting its name again brings it back."""
    with publication_lock(), _changing(connection, by):
        connection.update(retired=True, sealed_secret="")
        AuditEntry.write(by, ConnectionAction.RETIRED, connection)
        connection.alerts.open().update(closed_at=timezone.now())
        retiring.send(Connection, connection=connection)


@contextmanager
def _changing(connection: Connection, by: Actor) -> Iterator[None]:
    """A transaction in which the connection is in use, and as the database has it."""
    require(by, Can.MANAGE_CONNECTIONS)
    with transaction.atomic():
        connection.refresh_from_db(from_queryset=Connection.objects.select_for_update())
        if connection.retired:
            raise Refused(f"{connection} is retired. Connect it again to bring it back.")
        yield


def _has_stored(connection: Connection) -> bool:
    """A feed that has sent only empty pages has not shown that its settings are right."""
    if connection.kind == Kind.CONTENTFEED:
        return connection.has_stored and Coverage.objects.filter(connection=connection).exists()
    return connection.has_stored


def _option_faults(connection: Connection) -> dict[str, str]:
    kind = Kind(connection.kind)
    required = REQUIRED.get(kind, ())
    faults = {}
    for option in OPTIONS:
        value = getattr(connection, option)
        if option in required and not value:
            faults[option] = f"A {kind.label} connection needs this."
        elif value and option not in required + OPTIONAL.get(kind, ()):
            faults[option] = f"A {kind.label} connection does not take this."
        elif not str(value).isprintable():
            faults[option] = "This holds a control character."
    return faults


def _twin(connection: Connection, secret: str) -> Connection | None:
    """Another connection to the same content token, unless each keeps to a rule of its own."""
    others = Connection.objects.in_use().filter(kind=Kind.TOKENS, url=connection.url)
    for other in others.exclude(pk=connection.pk) if connection.kind == Kind.TOKENS else ():
        apart = connection.rule and other.rule and connection.rule != other.rule
        if not apart and other.token_check == _token_check(other, secret):
            return other
    return None


def _has_secret(connection: Connection, secret: str) -> bool:
    try:
        return connection.secret == secret
    except UpstreamError:
        return not connection.retired  # Entered again after a change of key, its date stands.


def _token_check(connection: Connection, secret: str) -> str:
    if connection.kind != Kind.TOKENS:
        return ""
    salt = connection.created_at.strftime("%Y%m%d%H%M%S").encode()
    return hashlib.scrypt(secret.encode(), salt=salt, n=2**14, r=8, p=1).hex()

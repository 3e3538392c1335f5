"""The two kinds of lock. The system frees both when their process dies."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error, connection, transaction
from filelock import FileLock, Timeout


@contextmanager
def press() -> Iterator[None]:
    """A transaction that may change articles. They run one at a time, so editions commit in order.

    SQLite's immediate transactions do that by themselves.
    """
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM editorial_press FOR UPDATE")
        yield


@contextmanager
def exclusive(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold a named lock across every process and node. Yields whether it was got."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:15]
    lock = _advisory if connection.vendor == "postgresql" else _file
    yield from lock(digest, wait)


def _advisory(digest: str, wait: bool) -> Iterator[bool]:
    with connection.cursor() as cursor:
        function = "pg_advisory_lock" if wait else "pg_try_advisory_lock"
        cursor.execute(f"SELECT {function}(%s)", [int(digest, 16)])
        got = wait or cursor.fetchone()[0]
    try:
        yield got
    finally:
        if got:
            # A lost connection has freed the lock already.
            with suppress(Error), connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [int(digest, 16)])


def _file(digest: str, wait: bool) -> Iterator[bool]:
    lock = FileLock(settings.PORTAL_DATA_DIR / "locks" / digest, blocking=wait, mode=0o600)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()

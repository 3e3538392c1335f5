"""The two kinds of lock. The system frees both when their process dies.

For one that freezes, see `postgres_locks`, and `portal.serving.stopped_processes` for SQLite.
"""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress

from django.conf import settings
from django.db import connection, transaction
from filelock import FileLock, Timeout

from editorial.database import sqlite_turns
from editorial.database.postgres_locks import AdvisoryLocks

_advisory_locks = AdvisoryLocks()
_next_in_line = threading.RLock()


@contextmanager
def publication_lock() -> Iterator[None]:
    """A transaction that may change articles. They run one at a time, so events commit in order.

    SQLite's immediate transactions do that by themselves.
    """
    on_postgres = connection.vendor == "postgresql"
    # One thread of a process queues at the database. If all did and the process froze, each
    # would be given the lock in turn, and keep it until its session was ended.
    queues = on_postgres and not connection.in_atomic_block
    with _next_in_line if queues else nullcontext(), transaction.atomic():
        if on_postgres:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM editorial_siteversion FOR UPDATE")
        began = time.monotonic()
        yield
    if not (on_postgres or connection.in_atomic_block):
        sqlite_turns.make_way(after=time.monotonic() - began)


@contextmanager
def named_lock(name: str, *, wait: bool = True) -> Iterator[bool]:
    """Hold a named lock across every process and node. Yields whether it was got."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:15]
    lock = _advisory if connection.vendor == "postgresql" else _file
    yield from lock(digest, wait)


def _advisory(digest: str, wait: bool) -> Iterator[bool]:
    key = int(digest, 16)
    while not (got := _advisory_locks.acquire(key)) and wait:
        time.sleep(0.02)
    try:
        yield got
    finally:
        if got:
            _advisory_locks.release(key)


def _file(digest: str, wait: bool) -> Iterator[bool]:
    lock = FileLock(settings.PORTAL_DATA_DIR / "locks" / digest, blocking=wait, mode=0o600)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()

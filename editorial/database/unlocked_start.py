"""A long transaction that takes the publication lock only for its end, where the database can."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import TypeVar

from django.db import OperationalError, connection, transaction

from editorial.database.locks import publication_lock

T = TypeVar("T")

ATTEMPTS = 3
LONGEST_WAIT = "500ms"  # Less than PostgreSQL waits before it ends either side of a deadlock.
LOCK_NOT_AVAILABLE = "55P03"


class InTheWay(Exception):
    """Another transaction needs a row that ours has locked, or ours needs one of its."""


def start_unlocked(start: Callable[[], Iterable[list[T]]], end: Callable[[list[T]], None]) -> None:
    """One transaction: the short steps of `start`, then `end` under the lock with all they yielded.

    A holder of the lock may need the rows that `start` has changed. Then we make way and begin
    again, and in the end we take the lock first, as SQLite always does.
    """
    for _ in range(ATTEMPTS if connection.vendor == "postgresql" else 0):
        with suppress(InTheWay):
            return _attempt(start, end)
    with publication_lock():
        return end([each for step in start() for each in step])


def _attempt(start: Callable[[], Iterable[list[T]]], end: Callable[[list[T]], None]) -> None:
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(f"SET LOCAL lock_timeout = '{LONGEST_WAIT}'")
            results: list[T] = []
            for step in start():
                results += step
                cursor.execute(
                    "SELECT FROM pg_locks"
                    " WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))"
                )
                if cursor.rowcount:
                    raise InTheWay
            with publication_lock():
                cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
                end(results)
    except OperationalError as error:
        if getattr(error.__cause__, "sqlstate", None) == LOCK_NOT_AVAILABLE:
            raise InTheWay from None
        raise

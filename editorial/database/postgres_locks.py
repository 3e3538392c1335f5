"""Locks on PostgreSQL that a frozen process cannot keep: the server ends a session gone silent."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django.db import Error, connection

if TYPE_CHECKING:
    import psycopg

LONGEST_SILENCE = 5  # Seconds.


def limit_silence(connection: Any, **_: object) -> None:
    """For each new session, since any transaction may lock rows that a withdrawal needs."""
    if connection.vendor == "postgresql":
        with connection.wrap_database_errors:
            connection.connection.execute(
                f"SET idle_in_transaction_session_timeout = '{LONGEST_SILENCE}s';"
                # One that stops reading a long result is not idle, but its socket fills.
                f"SET tcp_user_timeout = '{LONGEST_SILENCE}s'"
            )


def end_stalled_readers() -> None:
    """End sessions that block others while not reading a result, as no Unix socket times out."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                """
                SELECT pg_terminate_backend(holder.pid) FROM pg_stat_activity holder
                WHERE datname = current_database() AND usename = current_user
                AND wait_event = 'ClientWrite' AND query_start < now() - %s * interval '1s'
                AND EXISTS (
                    SELECT FROM pg_stat_activity WHERE holder.pid = ANY(pg_blocking_pids(pid))
                )
                """,
                [LONGEST_SILENCE],
            )


class AdvisoryLocks:
    """All the named locks of this process, in one session that is kept alive while it runs.

    So a thread needs no database connection of its own to hold one.
    """

    def __init__(self) -> None:
        self._mutex = threading.Lock()
        self._session: psycopg.Connection[Any] | None = None
        self._held: set[int] = set()
        self._used_at = 0.0

    def acquire(self, key: int) -> bool:
        with self._mutex:
            if key in self._held:
                return False
            try:
                got = self._call("pg_try_advisory_lock", key)
            except Error:  # The server may have ended the session since it was last used.
                got = self._call("pg_try_advisory_lock", key)
            if got:
                self._held.add(key)
            return got

    def release(self, key: int) -> None:
        with self._mutex, suppress(Error):  # A lost session has freed the lock already.
            self._held.remove(key)
            if self._session and not self._session.closed:
                self._call("pg_advisory_unlock", key)

    def _call(self, function: str, key: int) -> bool:
        import psycopg  # A portal on SQLite never loads it.

        with connection.wrap_database_errors:
            if not self._session or self._session.closed:
                session = psycopg.connect(**connection.get_connection_params(), autocommit=True)
                session.execute(f"SET idle_session_timeout = '{LONGEST_SILENCE}s'")
                threading.Thread(target=self._keep_alive, args=(session,), daemon=True).start()
                self._session = session
            self._used_at = time.monotonic()
            return bool(self._session.execute(f"SELECT {function}(%s)", [key]).fetchall()[0][0])

    def _keep_alive(self, session: "psycopg.Connection[Any]") -> None:
        import psycopg

        while not session.closed:
            time.sleep(1)
            with self._mutex, suppress(psycopg.Error):
                if self._held or time.monotonic() - self._used_at < 2:
                    session.execute("SELECT 1")
                else:
                    session.close()

"""Asking the database one small question from the event loop itself.

Handing the question to a thread would cost several times as much as the answer. A probe has a
connection of its own, and gives up at once where a thread would wait.
"""

import select
from abc import ABC, abstractmethod
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections

PATIENCE = 10  # Milliseconds for which the loop may wait on PostgreSQL.


class Probe(ABC):
    def __init__(self, database: Any, query: str) -> None:
        self._database, self._query = database, query

    @abstractmethod
    def ask(self) -> str | None:
        """The query's one value, read after this call began. None if it is slow to come.

        A probe that raises is of no more use.
        """

    def close(self) -> None:
        self._database.connection.close()


class SqliteProbe(Probe):
    def __init__(self, database: Any, query: str) -> None:
        super().__init__(database, query)
        self._cursor = database.connection.cursor()
        self._cursor.execute("PRAGMA busy_timeout = 0")

    def ask(self) -> str:
        if self._database.file_was_replaced():
            raise FileNotFoundError
        [(value,)] = self._cursor.execute(self._query).fetchall()
        return str(value)


class PostgresProbe(Probe):
    def __init__(self, database: Any, query: str) -> None:
        super().__init__(database, query)
        self._line = database.connection.pgconn
        self._line.prepare(b"probe", query.encode())
        self._socket = select.poll()
        self._socket.register(self._line.socket, select.POLLIN)
        self._unanswered = False

    def ask(self) -> str | None:
        if self._unanswered:  # That answer is too old for this caller, so it is only cleared away.
            self._receive(patience=0)
        if self._unanswered:
            return None
        self._line.send_query_prepared(b"probe", None)
        self._unanswered = True
        result = self._receive(PATIENCE)
        return result and str(result.get_value(0, 0).decode())

    def _receive(self, patience: int) -> Any:
        result = None
        while self._unanswered:
            while self._line.is_busy():
                if not self._socket.poll(patience):
                    return None
                self._line.consume_input()
            if part := self._line.get_result():
                result = part
            else:
                self._unanswered = False
        return result


def open_probe(query: str) -> Probe:
    """This may wait, so call it on a thread."""
    database = connections.create_connection(DEFAULT_DB_ALIAS)
    database.ensure_connection()
    return (SqliteProbe if database.vendor == "sqlite" else PostgresProbe)(database, query)

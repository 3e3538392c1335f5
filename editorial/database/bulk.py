"""Writing many plain rows at once. The ORM's bulk methods cost five times as much a row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any, TypeVar

import msgspec
from django.db import connection, models

T = TypeVar("T")
Row = dict[str, Any]  # By column name. Every row of a call has the same columns.

BATCH = 500


def batches(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def insert(model: type[models.Model], rows: Sequence[Row], *, replacing: str = "") -> list[int]:
    """A row that collides on the columns `replacing` updates. Otherwise, returns the new keys."""
    if not rows:
        return []
    fields = [f for f in model._meta.concrete_fields if f.column in rows[0] or not f.auto_created]
    defaults = {f.column: f.get_default() for f in fields if f.column not in rows[0]}
    key, ending = str(model._meta.pk.column), ""
    makes_keys = not replacing and key not in rows[0]
    if replacing:
        changes = ", ".join(f'"{column}" = excluded."{column}"' for column in rows[0])
        ending = f"ON CONFLICT ({replacing}) DO UPDATE SET {changes}"
    elif makes_keys and connection.vendor == "postgresql":
        ending = f'RETURNING "{key}"'
    columns = ", ".join(f'"{field.column}"' for field in fields)
    keys: list[int] = []
    for batch in batches(rows):
        given, parameters = _given(model, batch, defaults)
        # SQLite needs the WHERE to tell an upsert's ON from a join's.
        source = f"SELECT {columns} FROM {given} WHERE TRUE"
        sql = f"INSERT INTO {model._meta.db_table} ({columns}) {source} {ending}"
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            if makes_keys and ending:
                keys += sorted(key for (key,) in cursor.fetchall())
            elif makes_keys:  # SQLite has one writer, so a statement's keys are consecutive.
                keys += range(cursor.lastrowid - len(batch) + 1, cursor.lastrowid + 1)
    return keys


def update(model: type[models.Model], rows: Sequence[Row]) -> None:
    """Each row holds its primary key and the columns to set."""
    table, key = model._meta.db_table, model._meta.pk.column
    for batch in batches(rows):
        changes = ", ".join(f'"{name}" = given."{name}"' for name in batch[0] if name != key)
        given, parameters = _given(model, batch, {})
        with connection.cursor() as cursor:
            cursor.execute(
                f'UPDATE {table} SET {changes} FROM {given} WHERE {table}."{key}" = given."{key}"',
                parameters,
            )


def refresh_statistics(*tables: type[models.Model], roughly: bool = False) -> None:
    """After a large write, PostgreSQL plans badly until it has looked at the tables again."""
    if connection.vendor == "postgresql":
        sample = "SET LOCAL default_statistics_target = 5;" if roughly else ""
        names = ", ".join(model._meta.db_table for model in tables)
        with connection.cursor() as cursor:
            cursor.execute(f"{sample}ANALYZE (SKIP_LOCKED) {names}")


def _given(model: type[models.Model], rows: Sequence[Row], defaults: Row) -> tuple[str, list[Any]]:
    """The rows as a table named `given`, and its parameters. The defaults are sent only once."""
    if connection.vendor == "postgresql":  # Its driver is slow with many parameters.
        blank = f"json_populate_record(NULL::{model._meta.db_table}, %s)"
        return f"json_populate_recordset({blank}, %s) AS given", [_json(defaults), _json(rows)]
    adapters = {str(field.column): _adapter(field) for field in model._meta.concrete_fields}
    names = list(rows[0])
    cells = map(itemgetter(*names), rows)
    parameters = list(chain.from_iterable(cells) if len(names) > 1 else cells)
    for place, name in enumerate(names):
        if adapt := adapters[name]:
            column = slice(place, None, len(names))
            parameters[column] = map(adapt, parameters[column])
    shared = [adapt(v) if (adapt := adapters[name]) else v for name, v in defaults.items()]
    selected = [f'%s AS "{name}"' for name in defaults]
    selected += [f'column{place} AS "{name}"' for place, name in enumerate(names, 1)]
    values = ", ".join([f"({', '.join(['%s'] * len(names))})"] * len(rows))
    return f"(SELECT {', '.join(selected)} FROM (VALUES {values})) AS given", shared + parameters


def _adapter(field: object) -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return _json
    if isinstance(field, models.DateTimeField):
        return _sqlite_time
    return None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _sqlite_time(moment: datetime | None) -> str | None:
    return _utc_text(moment.astimezone(UTC)) if moment else None


@lru_cache(maxsize=4096)
def _utc_text(moment: datetime) -> str:
    return str(moment).removesuffix("+00:00")

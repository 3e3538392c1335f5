"""Writing many plain rows at once. The ORM's bulk methods cost five times as much a row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import islice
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
    """Returns the new keys in order. A row that collides on the columns `replacing` updates."""
    if not rows:
        return []
    fields = [f for f in model._meta.concrete_fields if f.column in rows[0] or not f.auto_created]
    defaults = {f.column: f.get_default() for f in fields if f.column not in rows[0]}
    ending = f'RETURNING "{model._meta.pk.column}"'
    if replacing:
        changes = ", ".join(f'"{column}" = excluded."{column}"' for column in rows[0])
        ending = f"ON CONFLICT ({replacing}) DO UPDATE SET {changes} {ending}"
    columns = ", ".join(f'"{field.column}"' for field in fields)
    keys: list[int] = []
    for batch in batches([defaults | row for row in rows]):
        given, parameters = _given(model, fields, batch)
        # SQLite needs the WHERE to tell an upsert's ON from a join's.
        source = f"SELECT {columns} FROM {given} WHERE TRUE"
        sql = f"INSERT INTO {model._meta.db_table} ({columns}) {source} {ending}"
        with connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            keys += sorted(key for (key,) in cursor.fetchall())
    return keys


def update(model: type[models.Model], rows: Sequence[Row]) -> None:
    """Each row holds its primary key and the columns to set."""
    table, key = model._meta.db_table, model._meta.pk.column
    for batch in batches(rows):
        fields = [field for field in model._meta.concrete_fields if field.column in batch[0]]
        changes = ", ".join(f'"{name}" = given."{name}"' for name in batch[0] if name != key)
        given, parameters = _given(model, fields, batch)
        with connection.cursor() as cursor:
            cursor.execute(
                f'UPDATE {table} SET {changes} FROM {given} WHERE {table}."{key}" = given."{key}"',
                parameters,
            )


def refresh_statistics(*tables: type[models.Model]) -> None:
    """After a large write, PostgreSQL plans badly until it has looked at the tables again."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in tables)}")


def _given(
    model: type[models.Model], fields: Sequence[Any], rows: Sequence[Row]
) -> tuple[str, list[Any]]:
    """The rows as a table named `given`, and its parameters."""
    if connection.vendor == "postgresql":  # Its driver is slow with many parameters.
        table = f"json_populate_recordset(NULL::{model._meta.db_table}, %s)"
        return f"{table} AS given", [msgspec.json.encode(rows).decode()]
    parameters = [row[field.column] for row in rows for field in fields]
    for place, field in enumerate(fields):
        if adapt := _adapter(field):
            column = slice(place, None, len(fields))
            parameters[column] = map(adapt, parameters[column])
    names = ", ".join(f'column{place} AS "{f.column}"' for place, f in enumerate(fields, 1))
    values = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    return f"(SELECT {names} FROM (VALUES {values})) AS given", parameters


def _adapter(field: object) -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return lambda value: msgspec.json.encode(value).decode()
    if isinstance(field, models.DateTimeField):
        return _sqlite_time
    return None


def _sqlite_time(moment: datetime | None) -> str | None:
    return str(moment.astimezone(UTC).replace(tzinfo=None)) if moment else None

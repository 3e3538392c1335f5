"""Querysets compiled once. Building one costs many times what an indexed lookup does.

Django has no public way to do that, so this file alone uses its SQL compiler.
tests/editorial/test_prepared.py holds the rows to those of the same queryset run by Django.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import msgspec
from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Func, JSONField, QuerySet, TextField


class Placeholder(Expression):
    """Stands in a queryset for the argument at this position."""

    def __init__(self, position: int) -> None:
        super().__init__(TextField())
        self.position = position

    def as_sql(self, *_: Any, **__: Any) -> Any:
        return "%s", [self]


class UnionAll(Func):
    """Of subqueries with limits, which Django's own `union` refuses on SQLite."""

    template = "(SELECT * FROM %(expressions)s AS part)"
    arg_joiner = " AS part UNION ALL SELECT * FROM "


class Statement(NamedTuple):
    sql: str  # With its constants written out, so that the planner sees them.
    positions: list[int]  # Of the arguments that it uses.
    converters: list[tuple[int, Callable[..., Any], Any]]  # Each with its column and expression.


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Turn a function that builds a `values_list` into one that fetches its rows."""

    @cache
    def compiled(arguments: int, _show_synthetic: bool) -> Statement:
        return _compile(build(*map(Placeholder, range(arguments))))

    def fetch(*arguments: str | int | None) -> list[Any]:
        sql, positions, converters = compiled(len(arguments), settings.PORTAL_SHOW_SYNTHETIC)
        database = connections[DEFAULT_DB_ALIAS]
        run = _run_on_sqlite if database.vendor == "sqlite" else _run_on_postgres
        rows = run(database, sql, [arguments[position] for position in positions])
        if converters:
            rows = list(map(list, rows))
            for column, convert, expression in converters:
                for row in rows:
                    row[column] = convert(row[column], expression, database)
        return rows

    return fetch


def padded(ids: list[int]) -> list[int]:
    """With the last one repeated up to a power of two, so that few statements serve any number."""
    return ids + ids[-1:] * ((1 << (len(ids) - 1).bit_length()) - len(ids))


def _compile(rows: QuerySet[Any, Any]) -> Statement:
    database: Any = connections[DEFAULT_DB_ALIAS]
    compiler: Any = rows.query.get_compiler(DEFAULT_DB_ALIAS)
    sql, parameters = compiler.as_sql()
    positions = sorted({each.position for each in parameters if isinstance(each, Placeholder)})
    on_sqlite, quote = database.vendor == "sqlite", database.schema_editor().quote_value

    def written(parameter: Any) -> str:
        if not isinstance(parameter, Placeholder):
            return str(quote(parameter))
        number = positions.index(parameter.position) + 1
        return f":p{number}" if on_sqlite else f"${number}"

    sql %= tuple(map(written, parameters))
    found = compiler.get_converters([column for column, *_ in compiler.select])
    converters = [
        (column, _from_json if isinstance(expression.output_field, JSONField) else each, expression)
        for column, (chain, expression) in found.items()
        for each in chain
    ]
    return Statement(sql.replace("%", "%%") if on_sqlite else sql, positions, converters)


def _from_json(text: str | None, *_: object) -> Any:
    """Several times as fast as Django's own."""
    return text and msgspec.json.decode(text)


def _run_on_sqlite(database: Any, sql: str, values: list[Any]) -> list[Any]:
    # By name, since Django would search the whole text for each placeholder by position.
    named = {f"p{number}": value for number, value in enumerate(values, 1)}
    with database.cursor() as cursor:
        cursor.execute(sql, named)
        return list(cursor.fetchall())


def _run_on_postgres(database: Any, sql: str, values: list[Any]) -> list[Any]:
    """PostgreSQL takes longer to plan most of these than to run them, so it keeps the plan.

    Not inside a transaction, which may fill a table that was empty when the plan was made.
    """
    from psycopg import RawCursor
    from psycopg.types.numeric import Int8

    database.close_if_health_check_failed()
    database.ensure_connection()
    driver = database.connection
    wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
    usual, driver.prepare_threshold = driver.prepare_threshold, None
    try:
        with database.wrap_database_errors, wrap(RawCursor(driver)) as cursor:
            if not database.in_atomic_block:
                driver.prepare_threshold = 0
            # One type for every number, or each mix of sizes would get a plan of its own.
            cursor.execute(sql, [Int8(each) if type(each) is int else each for each in values])
            return list(cursor.fetchall())
    finally:
        driver.prepare_threshold = usual

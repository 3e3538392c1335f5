"""Querysets compiled once. Building one costs many times what an indexed lookup does.

Django has no public way to do that, so this file alone uses its SQL compiler.
tests/editorial/test_prepared.py holds the rows to those of the same queryset run by Django.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Expression, QuerySet, TextField


class Placeholder(Expression):
    """Stands in a queryset for the argument at this position."""

    def __init__(self, position: int) -> None:
        super().__init__(TextField())
        self.position = position

    def as_sql(self, *_: Any, **__: Any) -> Any:
        return "%s", [self]


def prepared(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """Turn a function that builds a `values_list` into one that fetches its rows."""

    @cache
    def compiled(arguments: int, _show_synthetic: bool) -> Any:
        compiler = build(*map(Placeholder, range(arguments))).query.get_compiler(connection.alias)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        return sql, parameters, lambda rows: compiler.apply_converters(rows, converters)

    def fetch(*arguments: str | int | None) -> list[Any]:
        sql, parameters, convert = compiled(len(arguments), settings.PORTAL_SHOW_SYNTHETIC)
        filled = [arguments[p.position] if isinstance(p, Placeholder) else p for p in parameters]
        with connection.cursor() as cursor:
            cursor.execute(sql, filled)
            return list(convert(cursor.fetchall()))

    return fetch

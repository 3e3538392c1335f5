"""Filtering by a list sent as one parameter. With `__in`, a value costs more than its row."""

from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from django.db.models import BooleanField, CharField, F, Func, QuerySet, Value

from editorial.database.prepared import Placeholder, prepared

Values = Iterable[int | str | None]


class Among(Func):
    """The condition that a column of numbers or of short texts holds one of these values."""

    output_field = BooleanField()

    def __init__(self, column: str, values: Values | Placeholder) -> None:
        listed = values if isinstance(values, Placeholder) else Value(_as_json(values))
        super().__init__(F(column), listed)

    def as_sqlite(self, compiler: Any, connection: Any, **_: Any) -> Any:
        joiner = " IN (SELECT value FROM json_each("
        return self.as_sql(compiler, connection, template="%(expressions)s))", arg_joiner=joiner)

    def as_postgresql(self, compiler: Any, connection: Any, **_: Any) -> Any:
        """The planner cannot count this array, so it takes the index whatever its statistics."""
        column: Any = self.source_expressions[0]
        cast = "" if isinstance(column.output_field, CharField) else "::bigint"
        joiner = " = ANY (ARRAY (SELECT json_array_elements_text("
        template = f"%(expressions)s::json){cast}))"
        return self.as_sql(compiler, connection, template=template, arg_joiner=joiner)


def prepared_for_many(build: Callable[..., QuerySet[Any, Any]]) -> Callable[..., list[Any]]:
    """As `prepared`, where the first argument is a list for `Among`."""
    fetch = prepared(build)

    def fetch_many(values: Values, *others: str | int) -> list[Any]:
        listed = _as_json(values)
        return [] if listed == "[]" else fetch(listed, *others)

    return fetch_many


def _as_json(values: Values) -> str:
    return msgspec.json.encode(list(values)).decode()

from collections.abc import Callable
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet


class KeyPaginator(Paginator):  # type: ignore[type-arg]
    """Sorts and skips bare keys, counting `most` of them at most, and loads one page's rows."""

    def __init__(
        self,
        found: QuerySet[Any],
        per_page: int,
        load: Callable[[list[int]], Any],
        most: int | None,
    ) -> None:
        keys = found.values_list("pk", flat=True)
        counted = [] if most is None else list(keys[: most + 1])
        super().__init__(keys if most is None else counted[:most], per_page)
        self.capped = most is not None and len(counted) > most
        self.load = load

    def page(self, number: int | str) -> "Page[Any]":
        page = super().page(number)
        page.object_list = self.load(list(page.object_list))
        return page

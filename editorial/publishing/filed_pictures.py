"""The pictures that editors have given to publishers' articles, as publications store them."""

from collections.abc import Collection
from typing import Any

import msgspec
from django.db.models import QuerySet

from editorial.database import bulk
from editorial.database.among import Among, prepared_for_many
from editorial.database.prepared import Placeholder
from editorial.models import Filing


class FiledPicture(msgspec.Struct, frozen=True):
    digest: str
    widths: list[int]
    width: int
    height: int
    alt: str
    credit: str


def of(articles: Collection[int]) -> dict[int, bulk.Row]:
    """By article, for those whose filing in force has one."""
    latest = {article: FiledPicture(*picture) for article, *picture in _filings(articles)}
    return {article: msgspec.to_builtins(each) for article, each in latest.items() if each.digest}


@prepared_for_many
def _filings(articles: Placeholder) -> QuerySet[Filing, Any]:
    filings = Filing.objects.filter(Among("article", articles)).order_by("pk")
    image = (f"image__{name}" for name in ("digest", "widths", "width", "height"))
    return filings.values_list("article", *image, "image_alt", "image_credit")

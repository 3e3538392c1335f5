"""The pictures that editors have given to publishers' articles, as publications store them."""

from collections.abc import Collection

import msgspec

from editorial.database import bulk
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
    filings = Filing.objects.filter(article__in=articles).order_by("pk")
    image = (f"image__{name}" for name in ("digest", "widths", "width", "height"))
    rows = filings.values_list("article", *image, "image_alt", "image_credit")
    latest = {article: FiledPicture(*picture) for article, *picture in rows}
    return {article: msgspec.to_builtins(each) for article, each in latest.items() if each.digest}

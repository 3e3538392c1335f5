"""What frames every page: the site's settings and its standing pages."""

from typing import Any, Self

from django.conf import settings
from django.db.models import QuerySet
from msgspec import Struct

from editorial.database.prepared import prepared
from editorial.models import Publication, Site
from editorial.public.language import gettext_noop, language_of
from editorial.vocabulary import Kind

MOTTO = gettext_noop("Every word here was approved before you read it.")  # The default description.


class Masthead(Struct, frozen=True):
    name: str = "Imprimatur"
    description: str = ""
    language: str = "en"
    time_zone: str = "UTC"
    full_text: bool = False
    closed: bool = False
    pages: dict[str, str] = {}  # Titles by path.

    @classmethod
    def current(cls) -> Self:
        [(name, description, language, time_zone, full_text, closed)] = _site()
        rows = [] if closed else _standing_pages()
        pages = {Publication.path_of(Kind.PAGE, slug): title for title, slug in rows}
        if description == MOTTO:
            description = language_of(language).phrases.gettext(MOTTO)
        return cls(name, description, language, time_zone, full_text, closed, pages)


def absolute(path: str) -> str:
    """Never from the request's Host, which whoever asks can choose."""
    return f"{settings.PORTAL_URL}{path}"


@prepared
def _site() -> QuerySet[Site, Any]:
    return Site.objects.values_list(
        "name", "description", "language", "time_zone", "full_text", "closed"
    )


@prepared
def _standing_pages() -> QuerySet[Publication, Any]:
    pages = Publication.objects.public().filter(kind=Kind.PAGE).order_by("published_at", "pk")
    return pages.values_list("manuscript__title", "slug")

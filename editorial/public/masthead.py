"""What frames every page: the site's settings and its links."""

from typing import Any, Self

from django.conf import settings
from django.db.models import QuerySet
from msgspec import Struct

from editorial.database.prepared import prepared
from editorial.models import Site
from editorial.public import navigation
from editorial.public.language import gettext_noop, language_of
from editorial.public.navigation import Navigation

MOTTO = gettext_noop("Every word here was approved before you read it.")  # The default description.


class Masthead(Struct, frozen=True):
    name: str = "Imprimatur"
    description: str = ""
    language: str = "en"
    time_zone: str = "UTC"
    full_text: bool = False
    closed: bool = False
    navigation: Navigation = Navigation()

    @classmethod
    def current(cls) -> Self:
        [(name, description, language, time_zone, full_text, closed)] = _site()
        links = Navigation() if closed else navigation.current()
        if description == MOTTO:
            description = language_of(language).phrases.gettext(MOTTO)
        return cls(name, description, language, time_zone, full_text, closed, links)


def absolute(path: str) -> str:
    """Never from the request's Host, which whoever asks can choose."""
    return f"{settings.PORTAL_URL}{path}"


@prepared
def _site() -> QuerySet[Site, Any]:
    return Site.objects.values_list(
        "name", "description", "language", "time_zone", "full_text", "closed"
    )

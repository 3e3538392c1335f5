"""What frames every page: the site's settings and its links."""

from typing import Any, ClassVar, Self

from django.conf import settings
from django.db.models import QuerySet
from msgspec import Struct

from editorial.database.prepared import prepared
from editorial.models import Site
from editorial.public import navigation
from editorial.public.appearance.identity import COLUMNS, Identity
from editorial.public.language import gettext_noop, language_of
from editorial.public.navigation import Navigation

MOTTO = gettext_noop("Every word here was approved before you read it.")  # The default description.


class Masthead(Struct, frozen=True, eq=False):
    """The page cache makes one for each site version, so what lasts as long is kept under it."""

    name: str = "Imprimatur"
    description: str = ""
    language: str = "en"
    time_zone: str = "UTC"
    full_text: bool = False
    closed: bool = False
    navigation: Navigation = Navigation()
    identity: Identity = Identity()

    # For the error pages that are sent while the database cannot be asked.
    last_language: ClassVar[str] = "en"

    @classmethod
    def current(cls) -> Self:
        [(name, description, language, time_zone, full_text, closed, *look)] = _site()
        cls.last_language = language
        links = Navigation() if closed else navigation.current()
        identity = Identity() if closed else Identity.of(look, name)  # Its files would be 503s.
        if description == MOTTO:
            description = language_of(language).phrases.gettext(MOTTO)
        return cls(name, description, language, time_zone, full_text, closed, links, identity)


def absolute(path: str) -> str:
    """Never from the request's Host, which whoever asks can choose."""
    return f"{settings.PORTAL_URL}{path}"


@prepared
def _site() -> QuerySet[Site, Any]:
    return Site.objects.values_list(
        "name", "description", "language", "time_zone", "full_text", "closed", *COLUMNS
    )

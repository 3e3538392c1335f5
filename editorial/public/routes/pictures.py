"""A picture's bytes, for as long as something public shows it."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse

from editorial.database.prepared import Placeholder, prepared
from editorial.models import Image, Publication
from editorial.pictures import figures, library, uses
from editorial.public.masthead import Masthead
from editorial.public.problems import NotFound
from editorial.public.queries import public_by_id
from editorial.public.responses import PublicResponse
from editorial.public.views import route


@route()
def image(_: Masthead, key: str, digest: str, width: str) -> HttpResponse:
    for article, lead, body in _public_words(key):
        if digest == lead or digest in figures.digests_in(body):
            return _rendition(digest, width).depending_on(article)
    stored = Image.objects.filter(digest=digest).first()
    if stored and any(use.shown_in == key for use in uses.of(stored)):
        return _rendition(digest, width)
    raise NotFound


def _rendition(digest: str, width: str) -> PublicResponse:
    if data := library.rendition(digest, width):
        return PublicResponse(data, "image/webp")
    raise NotFound


@prepared
def _public_words(key: Placeholder) -> QuerySet[Publication, Any]:
    shown = public_by_id().filter(key=key)
    return shown.values_list("pk", "manuscript__image__digest", "manuscript__body")

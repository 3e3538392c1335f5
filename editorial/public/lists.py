"""Pages that list articles."""

from typing import Any

from django.http import HttpResponse, HttpResponseRedirect

from editorial import topics
from editorial.models import Publication
from editorial.public import paging, shelves
from editorial.public.masthead import Masthead
from editorial.public.paging import Leaf
from editorial.public.routes import NotFound, page, route

FEATURES = 3
SECTIONS = 8


@route(*paging.PARAMETERS)
def front(masthead: Masthead, **place: Any) -> HttpResponse:
    leaf = shelves.stories().leaf(**place)
    if leaf.newer:
        return _list(masthead, "archive.html", leaf, "/archive/")
    sections = {section.path: section for story in leaf.items if (section := story.section)}
    return _list(
        masthead,
        "front.html",
        leaf,
        "/",
        lead=leaf.items[:1],
        features=leaf.items[1 : 1 + FEATURES],
        rest=leaf.items[1 + FEATURES :],
        sections=list(sections.values())[:SECTIONS],
    )


@route(*paging.PARAMETERS)
def archive(masthead: Masthead, **place: Any) -> HttpResponse:
    return _list(masthead, "archive.html", shelves.stories().leaf(**place), "/archive/")


@route(*paging.PARAMETERS)
def topic(masthead: Masthead, kind: str, slug: str, **place: Any) -> HttpResponse:
    if not (found := shelves.topic(kind, topics.slug_meant(kind, slug))):
        raise NotFound
    if found.slug != slug:
        return HttpResponseRedirect(found.path)
    leaf = shelves.about(kind, slug).leaf(**place)
    return _list(masthead, "topic.html", leaf, found.path, topic=found)


@route(*paging.PARAMETERS)
def corrections(masthead: Masthead, **place: Any) -> HttpResponse:
    leaf = shelves.noticed(Publication.objects.corrections).leaf(**place)
    return _list(masthead, "corrections.html", leaf, "/corrections/")


def _list(masthead: Masthead, template: str, leaf: Leaf, path: str, **context: Any) -> HttpResponse:
    # Later pages shift as stories arrive, so search engines are left to the sitemaps.
    noindex = bool(leaf.newer) or any(item.synthetic for item in leaf.items)
    return page(masthead, template, leaf=leaf, path=path, noindex=noindex, **context)

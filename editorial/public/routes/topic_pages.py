"""The page of a topic or an author, and the list of sections."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponsePermanentRedirect
from msgspec import Struct

from editorial.database.prepared import Placeholder, prepared
from editorial.models import Topic
from editorial.pictures import uses
from editorial.pictures.picture import Picture, folder_of
from editorial.public import bylines, paging, queries
from editorial.public.masthead import Masthead
from editorial.public.problems import NotFound
from editorial.public.responses import page
from editorial.public.stories import topic_path
from editorial.public.views import route
from editorial.publishing import topics

HEADLINES = 3  # Under each section, in the list of them.
SECTIONS_WITH_HEADLINES = 40


class Profile(Struct, frozen=True):
    """A topic that has a public story."""

    kind: str
    slug: str
    name: str
    newest_story: int  # Its spelling is the name, unless staff have given one.
    description: str = ""
    portrait: Picture | None = None

    @property
    def path(self) -> str:
        return topic_path(self.kind, self.slug)


def profile(kind: str, slug: str) -> Profile | None:
    newest = queries.about(kind, slug).newest(1)
    if not (link := queries.topic_among(newest, kind, slug)):
        return None
    for name, description, *image in _said_by_staff(kind, slug):
        portrait = Picture(folder_of(uses.SITE), *image) if image[0] else None
        given = bylines.shown_name(name) if kind == "author" else name
        return Profile(kind, slug, given or link.name, newest[0].id, description, portrait)
    return Profile(kind, slug, link.name, newest[0].id)


@route(*paging.PARAMETERS)
def topic(masthead: Masthead, kind: str, slug: str, **place: Any) -> HttpResponse:
    if not (found := profile(*topics.meant(kind, slug))):
        raise NotFound
    if (found.kind, found.slug) != (kind, slug):
        return HttpResponsePermanentRedirect(found.path)
    list_page = queries.about(kind, slug).page(**place)
    noindex = bool(list_page.newer) or any(story.synthetic for story in list_page.items)
    response = page(
        masthead, "topic.html", list_page=list_page, path=found.path, noindex=noindex, topic=found
    )
    if any(place.values()) or not list_page.items:
        return response
    # A story that joins them is next to one of them, which then counts as changed.
    listed = (story.id for story in list_page.items + list_page.following)
    return response.depending_on(found.newest_story, *listed)  # It may have left between the reads.


@route()
def sections(masthead: Masthead) -> HttpResponse:
    latest = {
        section.slug: queries.about("section", section.slug).newest(HEADLINES)
        for section in masthead.navigation.sections[:SECTIONS_WITH_HEADLINES]
    }
    shown = [story for stories in latest.values() for story in stories]
    noindex = any(story.synthetic for story in shown)
    response = page(masthead, "sections.html", latest=latest, noindex=noindex)
    return response.depending_on(*(story.id for story in shown))


@prepared
def _said_by_staff(kind: Placeholder, slug: Placeholder) -> QuerySet[Topic, Any]:
    image = (f"portrait__{name}" for name in ("digest", "widths", "width", "height"))
    return Topic.objects.filter(kind=kind, slug=slug).values_list("name", "description", *image)

"""One article: its page and its publication record."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponsePermanentRedirect, HttpResponseRedirect

from editorial.database.prepared import Placeholder, prepared
from editorial.manuscripts import slugs
from editorial.models import Filing, FormerSlug, Publication
from editorial.public import notices, related
from editorial.public.masthead import Masthead
from editorial.public.metadata import linked_data
from editorial.public.notices import Notice
from editorial.public.problems import Erased, NotAvailable, NotFound
from editorial.public.responses import page
from editorial.public.stories import WHOLE, Story
from editorial.public.views import route
from editorial.vocabulary import Status


@route()
def article(masthead: Masthead, kind: str, name: str, record: bool = False) -> HttpResponse:
    story = find(name.lower())
    if isinstance(story, Notice):
        return page(masthead, "withdrawn.html", status=410, withdrawal=story)
    if (kind, name) != (story.kind, story.slug):
        moved = name.lower() not in (story.slug, story.key)
        redirect = HttpResponsePermanentRedirect if moved else HttpResponseRedirect
        return redirect(f"{story.path}record/" if record else story.path)
    if record:
        filed = Filing.objects.filter(article=story.id).order_by("pk").last()
        filed_at = filed.decided_at if filed and (filed.section or filed.image_id) else None
        return page(masthead, "record.html", story=story, filed_at=filed_at).depending_on(story.id)
    nearest = related.nearest(story)
    response = page(
        masthead,
        "article.html",
        story=story,
        picture=story.picture,
        linked_data=linked_data(masthead, story),
        related=nearest[: related.SHOWN],
    )
    return response.depending_on(story.id, *(each.id for each in nearest))


def find(name: str) -> Story | Notice:
    """What readers get at this slug, former slug or permalink key."""
    rows = _by_key(name) if slugs.KEY.fullmatch(name) else _by_slug(name)
    rows = rows or _by_slug(slugs.hashed(name)) or _by_former_slug(name, slugs.hashed(name))
    if not rows:
        raise NotFound
    status = rows[0][-1]
    if status == Status.ERASED:
        raise Erased
    if status == Status.UNAVAILABLE:
        raise NotAvailable
    return notices.read(rows[0])


@prepared
def _by_key(key: Placeholder) -> QuerySet[Publication, Any]:
    return Publication.objects.visible().filter(key=key).values_list(*notices.columns(WHOLE))


@prepared
def _by_slug(slug: Placeholder) -> QuerySet[Publication, Any]:
    return Publication.objects.visible().filter(slug=slug).values_list(*notices.columns(WHOLE))


@prepared
def _by_former_slug(slug: Placeholder, hashed: Placeholder) -> QuerySet[Publication, Any]:
    moved = FormerSlug.objects.filter(Q(slug=slug) | Q(slug=hashed)).values("article")
    return Publication.objects.visible().filter(pk__in=moved).values_list(*notices.columns(WHOLE))

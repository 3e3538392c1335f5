"""Every page's menu and footer name topics and articles, so a change to those changes every page.

That is rare: a section gets its first public story or loses its last, or a linked article changes.
Any other story leaves the site version, and so the page cache, alone.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.lookups import IsNull

from editorial.database import bulk
from editorial.database.among import Among, prepared_for_many
from editorial.database.prepared import Placeholder, prepared
from editorial.models import Listing, MenuLink, Publication, SiteVersion
from editorial.publishing import topics
from editorial.vocabulary import Kind, Status


@contextmanager
def watching(publications: Sequence[bulk.Row]) -> Iterator[None]:
    """Goes around whatever stores these rows, or makes them public."""
    articles = {row["article_id"] for row in publications}
    joining = {listing for row in publications for listing in topics.listings(row)}
    links = _links()
    leaving = (topic for (topic,) in _listed_under(articles))
    linked = {f"{kind}/{slug}" for _, kind, slug in links}
    watched = [t for t in {*leaving, *joining} if t.startswith("section/") or t in linked]
    before = _names(watched)
    yield
    if any(article in articles for article, *_ in links) or _names(watched) != before:
        SiteVersion.renew()


def public_name(listing: str, *, fiction: bool) -> str:
    """A topic's name as its newest public story has it. Empty if it has none."""
    rows = _newest(listing) if fiction else _newest_fact(listing)
    tags = (tag for row in rows for column in row for tag in column)
    return next((tag["name"] for tag in tags if f"{tag['kind']}/{tag['slug']}" == listing), "")


def _names(listings: list[str]) -> list[str]:
    """With fiction and without, since a web server's settings need not be this process's."""
    return [public_name(each, fiction=fiction) for each in listings for fiction in (True, False)]


def _newest_of(listing: Placeholder, **only: bool) -> QuerySet[Listing, Any]:
    public = Publication.objects.filter(
        pk=OuterRef("publication"), manuscript__isnull=False, **only
    )
    shown = Subquery(public.exclude(status=Status.STAGED).values("key"))
    # So as not to read through all the newer stories that a snapshot has staged.
    stories = Publication.objects.filter(status=Status.PUBLIC, kind=Kind.STORY)
    latest = Subquery(stories.order_by("-published_at").values("published_at")[:1])
    newest = Listing.objects.filter(IsNull(shown, False), topic=listing, published_at__lte=latest)
    columns = ("publication__topics", "publication__author_links")
    return newest.order_by("-published_at", "-publication_id").values_list(*columns)[:1]


_newest = prepared(_newest_of)
_newest_fact = prepared(lambda listing: _newest_of(listing, synthetic=False))


@prepared_for_many
def _listed_under(articles: Placeholder) -> QuerySet[Listing, Any]:
    return Listing.objects.filter(Among("publication", articles)).values_list("topic")


@prepared
def _links() -> QuerySet[MenuLink, Any]:
    return MenuLink.objects.values_list("article", "topic__kind", "topic__slug")

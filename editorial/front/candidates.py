"""The stories that may go on the front page, newest first. Each list is one read of an index."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.lookups import In

from editorial.database.prepared import Placeholder, prepared
from editorial.models import Listing, Publication, Topic
from editorial.public import queries
from editorial.public.stories import HEADLINE, Story
from editorial.publishing.topics import SHOWN

RECENT_OWN = 100
DEPTH = 40  # Of any other list: enough for a block, after those that are higher up the page.

# It hops through the index from one name to the next, so a flood costs no more than one story.
PUBLIC = "FROM editorial_publication WHERE status = 'public' AND kind = 'story'"
SOURCES = f"""
    WITH RECURSIVE sources (name) AS (
        SELECT CAST('' AS TEXT)
        UNION ALL
        SELECT CAST((SELECT source {PUBLIC} AND source > name ORDER BY source LIMIT 1) AS TEXT)
        FROM sources WHERE name IS NOT NULL
    )
    SELECT name FROM sources WHERE name > '' ORDER BY
    (SELECT published_at {PUBLIC} AND source = name ORDER BY published_at DESC LIMIT 1) DESC, name
"""


def own() -> list[int]:
    return [id for (id,) in _own()]


def own_by_topic() -> dict[str, list[int]]:
    """The same stories, by `Listing.topic`."""
    found = defaultdict(list)
    for topic, id in _own_listings():
        found[topic].append(id)
    return found


def anything() -> list[int]:
    return [id for (id,) in _anything()]


def about(listing: str) -> list[int]:
    return [id for (id,) in _about(listing)]


def brought_by(source: str) -> list[int]:
    return [id for (id,) in _brought_by(source)]


def sources() -> list[str]:
    """The connections that have public stories, the one with the newest first."""
    with connection.cursor() as cursor:
        cursor.execute(SOURCES)
        return [name for (name,) in cursor.fetchall()]


def listings(topics: Collection[int]) -> dict[int, str]:
    """Where these topics' stories are listed now, after any renaming or merger."""
    return {id: f"{kind}/{slug}" for id, kind, slug in _addresses(*topics)} if topics else {}


def stories(ids: Collection[int]) -> dict[int, Story]:
    """Those of these articles that are public."""
    return {row[0]: Story.of(row) for row in _stories(*ids)} if ids else {}


def _newest_own() -> QuerySet[Publication, Any]:
    return queries.brought_by(queries.OWN).values_list("pk")[:RECENT_OWN]


_own = prepared(_newest_own)


@prepared
def _own_listings() -> QuerySet[Listing, Any]:
    listed = Listing.objects.filter(publication__in=_newest_own())
    return listed.order_by("-published_at", "-publication_id").values_list("topic", "publication")


@prepared
def _anything() -> QuerySet[Publication, Any]:
    return Publication.objects.stories().values_list("pk")[:DEPTH]


@prepared
def _about(listing: Placeholder) -> QuerySet[Listing, Any]:
    newest = queries.listings(listing).order_by("-published_at", "-publication_id")
    return newest.values_list("publication")[:DEPTH]


@prepared
def _brought_by(source: Placeholder) -> QuerySet[Publication, Any]:
    return queries.brought_by(source).values_list("pk")[:DEPTH]


@prepared
def _addresses(*topics: Placeholder) -> QuerySet[Topic, Any]:
    return Topic.objects.filter(pk__in=topics).values_list("pk", *SHOWN[:2])


@prepared
def _stories(*ids: Placeholder) -> QuerySet[Publication, Any]:
    return queries.public_by_id().filter(In(F("pk"), ids)).values_list(*HEADLINE)

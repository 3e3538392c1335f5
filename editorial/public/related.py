"""The stories that an article ends with: those published nearest to it, on the same topics.

So a new story changes only the pages next to it, which `neighbours` names for the page cache.
"""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import In
from msgspec import Struct

from editorial.database import bulk
from editorial.database.prepared import Placeholder, UnionAll, prepared
from editorial.models import Listing, Publication, PublicationEvent
from editorial.public import queries
from editorial.public.stories import Story, labels_of
from editorial.vocabulary import Kind

SHOWN = 4
EACH_SIDE = 2
WORDS = ("title", "language", "sponsored", "ai_assisted")
COLUMNS = ("pk", "slug", "synthetic", *(f"manuscript__{name}" for name in WORDS))


class RelatedStory(Struct, frozen=True):
    id: int
    slug: str
    synthetic: bool
    title: str
    language: str
    sponsored: bool
    ai_assisted: bool

    @property
    def path(self) -> str:
        return Publication.path_of(Kind.STORY, self.slug)

    @property
    def labels(self) -> list[str]:
        return labels_of(self.synthetic, self.sponsored, self.ai_assisted)


def nearest(story: Story) -> list[RelatedStory]:
    """Those that share most come first. A page shows `SHOWN` of them, and depends on them all."""
    broad = [topic for topic in story.topics if topic.kind in ("section", "competition")]
    narrow = [topic for topic in story.topics if topic not in broad]
    topics = [f"{topic.kind}/{topic.slug}" for topic in (*narrow[:1], *(broad or narrow[1:])[:1])]
    if story.kind != Kind.STORY or not topics:
        return []
    date = connection.ops.adapt_datetimefield_value(story.published_at)
    own = {(topic.kind, topic.slug) for topic in narrow}
    rows = _around(date, story.id, *topics)
    rows.sort(key=lambda row: -sum((tag["kind"], tag["slug"]) in own for tag in row[-1]))
    return [RelatedStory(*row[:-1]) for row in rows]


def neighbours(after: int, last: int) -> set[int]:
    """The stories on either side of those that these events changed, on each of their topics.

    A page that should now list a changed one, under a topic or as related, depends on one of these.
    """
    return {id for pair in _neighbours(after, last) for id in pair if id}


def pages_that_may_name(story: Publication, topics: Iterable[tuple[str, str]]) -> list[str]:
    """The paths of the stories around it on these topics, whether or not it is still public."""
    date = connection.ops.adapt_datetimefield_value(story.published_at)
    listed = sorted(f"{kind}/{slug}" for kind, slug in topics if kind != "author")
    # Two topics at a time, as a page asks, so that the same two statements serve.
    rows = [row for pair in bulk.batches(listed, 2) for row in _around(date, story.pk, *pair)]
    return [RelatedStory(*row[:-1]).path for row in rows]


def _beside(side: str, topic: Any, date: Any, id: Any) -> QuerySet[Listing, Any]:
    """A topic's public stories before or after this place, nearest first."""
    beyond = Q(**{f"published_at__{side}": date}) | Q(**{f"publication_id__{side}": id})
    listed = queries.listings(topic).filter(beyond, **{f"published_at__{side}e": date})
    sign = "-" if side == "lt" else ""
    return listed.order_by(f"{sign}published_at", f"{sign}publication_id").values("publication")


@prepared
def _around(date: Placeholder, id: Placeholder, *topics: Placeholder) -> QuerySet[Publication, Any]:
    sides = [_beside(side, topic, date, id) for topic in topics for side in ("gt", "lt")]
    # One join for them all, since PostgreSQL takes longer to plan this than to run it.
    ids = UnionAll(*(Subquery(side[:EACH_SIDE]) for side in sides))
    found = Publication.objects.filter(In(F("pk"), ids), manuscript__isnull=False)
    return found.order_by("-published_at", "-pk").values_list(*COLUMNS, "topics")


@prepared
def _neighbours(after: Placeholder, last: Placeholder) -> QuerySet[Listing, Any]:
    events = PublicationEvent.objects.filter(number__gt=after, number__lte=last)
    place = OuterRef("topic"), OuterRef("published_at"), OuterRef("publication")
    sides = [Subquery(_beside(side, *place)[:1]) for side in ("lt", "gt")]
    return Listing.objects.filter(publication__in=events.values("publication")).values_list(*sides)

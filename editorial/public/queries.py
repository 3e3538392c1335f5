"""The lists that pages, feeds and the API share."""

from collections.abc import Callable

from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.lookups import IsNull

from editorial.database.prepared import Placeholder
from editorial.models import Listing, Publication, PublicationEvent
from editorial.models.publications import PublicationQuerySet
from editorial.public import notices
from editorial.public.paging import SortedList
from editorial.public.stories import HEADLINE, Story, TopicLink
from editorial.vocabulary import Kind

OWN = ""  # As a source: the stories that no connection brought.


def public_by_id() -> PublicationQuerySet:
    """The rows of `public()`, asked for so that a database goes by id and never by status."""
    return Publication.objects.visible().filter(manuscript__isnull=False)


def stories(columns: tuple[str, ...] = HEADLINE) -> SortedList:
    return SortedList(Publication.objects.stories, columns, Story.of)


def own(columns: tuple[str, ...] = HEADLINE) -> SortedList:
    return SortedList(brought_by, columns, Story.of, arguments=(OWN,))


def brought_by(source: str | Placeholder) -> PublicationQuerySet:
    return Publication.objects.stories().filter(source=source)


def about(kind: str, slug: str, columns: tuple[str, ...] = HEADLINE) -> SortedList:
    through = tuple(f"publication__{column}" for column in columns)
    return SortedList(
        listings, through, Story.of, id="publication_id", arguments=(f"{kind}/{slug}",)
    )


def noticed(only: Callable[[], PublicationQuerySet] = Publication.objects.notices) -> SortedList:
    return SortedList(only, notices.columns(), notices.read, date="noticed_at")


def after_events(kind: str, columns: tuple[str, ...]) -> SortedList:
    """The stories that had events of this kind, each as it is now."""
    through = tuple(f"publication__{column}" for column in notices.columns(columns))
    return SortedList(_events, through, notices.read, date="number", id="number", arguments=(kind,))


def off_the_site(status: str) -> SortedList:
    return SortedList(_with_status, notices.columns(), notices.read, arguments=(status,))


def topic(kind: str, slug: str) -> TopicLink | None:
    """A topic's name is known only from public words: the newest story's spelling wins."""
    return topic_among(about(kind, slug).newest(1), kind, slug)


def topic_among(stories: list[Story], kind: str, slug: str) -> TopicLink | None:
    topics = (topic for story in stories for topic in (*story.topics, *story.author_links))
    return next((topic for topic in topics if (topic.kind, topic.slug) == (kind, slug)), None)


def listings(topic: str | Placeholder) -> QuerySet[Listing]:
    # Not a join, which PostgreSQL turns inside out while its statistics lag behind an import.
    public = Subquery(public_by_id().filter(pk=OuterRef("publication")).values("key"))
    return Listing.objects.filter(IsNull(public, False), topic=topic)


def _events(kind: str) -> QuerySet[PublicationEvent]:
    known = Publication.objects.visible().filter(pk=OuterRef("publication"), kind=Kind.STORY)
    return PublicationEvent.objects.filter(IsNull(Subquery(known.values("key")), False), kind=kind)


def _with_status(status: str) -> PublicationQuerySet:
    return Publication.objects.visible().filter(status=status, kind=Kind.STORY)

"""The lists that pages, feeds and the API share."""

from django.db.models import OuterRef, Subquery
from django.db.models.lookups import IsNull

from editorial.models import Listing, Publication
from editorial.models.publications import PublicationQuerySet
from editorial.public import notices
from editorial.public.paging import Shelf
from editorial.public.stories import HEADLINE, SUMMARY, Story, Topic


def public_by_id() -> PublicationQuerySet:
    """The rows of `public()`, asked for so that a database goes by id and never by status."""
    return Publication.objects.visible().filter(manuscript__isnull=False)


def stories(columns: tuple[str, ...] = HEADLINE) -> Shelf:
    return Shelf(Publication.objects.stories(), columns, Story.of)


def about(kind: str, slug: str, columns: tuple[str, ...] = HEADLINE) -> Shelf:
    # Not a join, which PostgreSQL turns inside out while its statistics lag behind an import.
    public = Subquery(public_by_id().filter(pk=OuterRef("publication")).values("key"))
    listings = Listing.objects.filter(IsNull(public, False), topic=f"{kind}/{slug}")
    through = tuple(f"publication__{column}" for column in columns)
    return Shelf(listings, through, Story.of, id="publication_id")


def noticed(columns: tuple[str, ...] = SUMMARY, **narrowed: object) -> Shelf:
    """Corrected stories and withdrawals."""
    rows = Publication.objects.notices().filter(**narrowed)
    return Shelf(rows, notices.columns(columns), notices.read, date="noticed_at")


def topic_in(listed: list[Story], kind: str, slug: str) -> Topic | None:
    """A topic's name is known only from public words: the newest story's spelling wins."""
    topics = (topic for story in listed for topic in story.topics)
    return next((topic for topic in topics if (topic.kind, topic.slug) == (kind, slug)), None)

"""The lists that pages, feeds and the API share."""

from django.db.models import Exists, OuterRef

from editorial.models import Listing, Publication
from editorial.models.publications import PublicationQuerySet
from editorial.public import notices
from editorial.public.paging import Shelf
from editorial.public.stories import HEADLINE, SUMMARY, Story, Topic


def public_by_id() -> PublicationQuerySet:
    """The rows of `public()`, asked for so that SQLite goes by their ids and not their status."""
    return Publication.objects.visible().filter(manuscript__isnull=False).order_by("pk")


def stories(columns: tuple[str, ...] = HEADLINE) -> Shelf:
    return Shelf(Publication.objects.stories(), columns, Story.of)


def about(kind: str, slug: str, columns: tuple[str, ...] = HEADLINE) -> Shelf:
    public = Publication.objects.stories().filter(pk=OuterRef("publication"))
    listings = Listing.objects.filter(Exists(public), topic=f"{kind}/{slug}")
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

"""Topics as staff find them, with or without a public story."""

from django.conf import settings
from django.db.models import Q

from editorial.errors import Refused
from editorial.manuscripts import slugs
from editorial.models import Listing, Publication, Topic
from editorial.publishing import menu_changes, topics
from editorial.search import fulltext

BY_PUBLISHERS_ID = ("player", "competition")
STORIES_SEARCHED = 200


def find(kind: str, typed: str) -> Topic | None:
    """By a slug or a name. A player or competition that staff have never changed comes unsaved."""
    kind, slug = topics.meant(kind, typed)
    if stored := Topic.objects.filter(kind=kind, slug=slug).first():
        return stored
    if kind in BY_PUBLISHERS_ID and Listing.objects.filter(topic=f"{kind}/{slug}").exists():
        return Topic(kind=kind, slug=slug, identity=f"{kind}/{slug}")
    return None


def current(topic: Topic) -> Topic:
    """Its row as it is now, or that of the topic it was merged into. Hold `publication_lock`."""
    if not (found := find(topic.kind, topic.slug)):
        raise Refused("That topic has gone with its last story.")
    if not found.pk:
        found.save()
        listed = Listing.objects.filter(topic=found.listing).values_list("publication", flat=True)
        topics.note_carriers((found.pk, publication) for publication in listed)
    return found


def public_name(topic: Topic) -> str:
    """Empty while it has no public story."""
    name = menu_changes.public_name(topic.listing, fiction=settings.PORTAL_SHOW_SYNTHETIC)
    return name and (topic.name or name)


def search(kinds: list[str], query: str, most: int) -> list[Topic]:
    """The topics of the latest stories that match, and then those whose address or name does."""
    wanted = slugs.slugify(query)
    stories = Publication.objects.stories()
    if query:
        stories = stories.filter(manuscript__in=fulltext.matches(query))
    recent = {
        (tag["kind"], tag["slug"]): None
        for row in stories.values_list("topics", "author_links")[:STORIES_SEARCHED]
        for tag in (*row[0], *row[1])
        if tag["kind"] in kinds and wanted in f"{slugs.slugify(tag['name'])} {tag['slug']}"
    }
    stored = Topic.objects.filter(kind__in=kinds, redirects_to=None)
    known = stored.filter(slug__in=[slug for _, slug in list(recent)[:most]])
    rows = {(topic.kind, topic.slug): topic for topic in known}
    found = [rows.get(key) or Topic(kind=key[0], slug=key[1]) for key in list(recent)[:most]]
    alike = stored.filter(Q(slug__contains=wanted) | Q(name__icontains=query)).order_by("-pk")
    found += (topic for topic in alike[: 2 * most] if (topic.kind, topic.slug) not in recent)
    return found[:most]

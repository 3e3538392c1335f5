"""Which topic a tag means, and at which address that is.

A manuscript never changes, so the slug in one of its tags only suggests an address. A section or
tag gets its address when it is first public. A player's or competition's is the publisher's id.
"""

from collections.abc import Collection, Mapping, Sequence

from django.db.models.functions import Coalesce
from msgspec.structs import replace

from editorial.database import bulk
from editorial.manuscripts import slugs
from editorial.manuscripts.words import Tag, identity_of, one_line
from editorial.models import Listing, Topic
from editorial.vocabulary import Kind

SLUG = Coalesce("redirects_to__slug", "slug")


def addressed(tag_lists: Sequence[Sequence[Tag]]) -> list[list[Tag]]:
    """Each list with its topics' own slugs, and each topic in it once."""
    known: dict[str | None, str] = {}
    for batch in bulk.batches({tag.identity for tags in tag_lists for tag in tags if tag.by_name}):
        known.update(Topic.objects.filter(identity__in=batch).values_list("identity", SLUG))

    def own_slug(tag: Tag) -> Tag:
        return replace(tag, slug=known.get(tag.identity, tag.slug)) if tag.by_name else tag

    return [[*{(t.kind, t.slug): t for t in map(own_slug, tags)}.values()] for tags in tag_lists]


def register(carried: Mapping[int, Sequence[Tag]]) -> dict[int, list[Tag]]:
    """Note the tags that these publications now carry, and return them with their own slugs."""
    named = [(pk, tag) for pk, tags in carried.items() for tag in tags if tag.by_name]
    topics: dict[str, Topic] = {}
    for _, tag in named:
        if tag.identity not in topics:
            topics[tag.identity] = Topic.objects.filter(identity=tag.identity).first() or _new(tag)
    carrying = Topic.publications.through
    carrying.objects.bulk_create(
        (carrying(topic=topics[tag.identity], publication_id=pk) for pk, tag in named),
        ignore_conflicts=True,
    )
    return dict(zip(carried, addressed(list(carried.values())), strict=True))


def relist(publications: Sequence[bulk.Row]) -> None:
    """Put each story on the pages of just its present topics."""
    Listing.objects.filter(publication__in=[row["article_id"] for row in publications]).delete()
    listings = [
        {
            "publication_id": row["article_id"],
            "topic": f"{tag['kind']}/{tag['slug']}",
            "published_at": row["published_at"],
        }
        for row in publications
        if row["kind"] == Kind.STORY
        for tag in row["topics"]
    ]
    bulk.insert(Listing, listings)


def forget(erased: Collection[int]) -> None:
    """A slug repeats a name, so it goes with the last publication that ever carried it."""
    theirs = list(Topic.objects.filter(publications__in=erased).values_list("pk", flat=True))
    Topic.publications.through.objects.filter(publication__in=erased).delete()
    Topic.objects.filter(pk__in=theirs, publications=None).delete()


def slug_meant(kind: str, typed: str) -> str:
    """For a slug in any case, a former one, or a name. Empty if no topic can be meant."""
    slug = typed.lower() if slugs.SLUG.fullmatch(typed.lower()) else ""
    topics = Topic.objects.filter(kind=kind).values_list(SLUG, flat=True)
    named = topics.filter(identity=identity_of(kind, one_line(typed)))
    found: str | None = topics.filter(slug=slug).first() or named.first()
    return found or slug


def _new(tag: Tag) -> Topic:
    slug = tag.slug
    while Topic.objects.filter(kind=tag.kind, slug=slug).exists():
        slug += f"-{tag.identity[:6]}"
    return Topic.objects.create(kind=tag.kind, slug=slug, identity=tag.identity)

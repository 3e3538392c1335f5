"""Which topics an article has, and at which addresses. Call what stores inside `publication_lock`.

A manuscript never changes, so the slug in one of its tags only suggests an address. A section, tag
or author gets its address when it is first public. A player's or competition's is the publisher's
id. Staff can rename and merge them all, which changes publications and never a manuscript.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import msgspec
from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from editorial.database import bulk
from editorial.database.among import Among, prepared_for_many
from editorial.database.prepared import Placeholder
from editorial.manuscripts import slugs
from editorial.manuscripts.words import Tag, identity_of, one_line
from editorial.models import (
    Article,
    Filing,
    Listing,
    Manuscript,
    Publication,
    SiteVersion,
    SourceSection,
    Topic,
)
from editorial.pictures import library
from editorial.vocabulary import Kind

# A topic's kind, slug and given name, once any merger is followed.
SHOWN = [Coalesce(f"redirects_to__{column}", column) for column in ("kind", "slug", "name")]
Carrying = Topic.publications.through


@lru_cache(maxsize=4096)
def identity(tag: Tag) -> str:
    return tag.identity if tag.by_name else f"{tag.kind}/{tag.slug}"


@lru_cache(maxsize=4096)
def named(kind: str, name: str) -> Tag:
    return msgspec.convert({"kind": kind, "slug": slugs.for_topic(kind, name), "name": name}, Tag)


def carried(manuscripts: Collection[int | None]) -> dict[int, list[Tag]]:
    """By article: its section, tags and authors if readers get this one of its manuscripts."""
    return {
        article: _together(msgspec.convert(tags, list[Tag]), *others)
        for article, tags, *others in _tags_and_filing(manuscripts)
    }


def carried_by(manuscript: Manuscript) -> list[Tag]:
    """The same for one manuscript, which need not be saved."""
    words, article = manuscript.words, Article.objects.filter(pk=manuscript.article_id)
    return _together(words.tags, words.authors, *article.values_list(*_filing()).first() or ())


def addressed(tag_lists: Sequence[Sequence[Tag]]) -> list[list[Tag]]:
    """Each list as readers get it: with its topics' own slugs and names, and each topic once."""
    distinct = {tag for tags in tag_lists for tag in tags}
    known = {each: address for each, _, _, *address in _topics(set(map(identity, distinct)))}
    shown = {tag: _as_shown(tag, *known.get(identity(tag), ())) for tag in distinct}
    return [
        [*{(t.kind, t.slug): t for t in map(shown.__getitem__, tags)}.values()]
        for tags in tag_lists
    ]


def columns(tags: Sequence[Tag]) -> bulk.Row:
    """What a publication stores of these addressed tags."""
    return {
        "topics": msgspec.to_builtins([tag for tag in tags if tag.kind != "author"]),
        "author_links": msgspec.to_builtins([tag for tag in tags if tag.kind == "author"]),
    }


def register(tags: Mapping[int, Sequence[Tag]]) -> dict[int, list[Tag]]:
    """Note the tags that these publications now carry, and return them addressed."""
    firsts: dict[str, Tag] = {}
    for tag in (tag for each in tags.values() for tag in each):
        firsts.setdefault(identity(tag), tag)
    ids = {each: {pk, merged_into or pk} for each, pk, merged_into, *_ in _topics(firsts)}
    new = [tag for each, tag in firsts.items() if tag.by_name and each not in ids]
    ids.update((identity(tag), {pk}) for tag, pk in zip(new, create(new), strict=True))
    note_carriers(
        (topic, pk) for pk, each in tags.items() for t in each for topic in ids.get(identity(t), ())
    )
    return dict(zip(tags, addressed(list(tags.values())), strict=True))


def note_carriers(pairs: Iterable[tuple[int, int]]) -> None:
    """Each is a topic and a publication that has it."""
    rows = [{"topic_id": topic, "publication_id": pk} for topic, pk in set(pairs)]
    bulk.insert(Carrying, rows, replacing="topic_id, publication_id")


def pass_on_carriers(topic: Topic, into: Topic) -> None:
    """In one statement, since they may be all the stories of the site."""
    table = Carrying._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (topic_id, publication_id) SELECT %s, publication_id"
            f" FROM {table} WHERE topic_id = %s ON CONFLICT DO NOTHING",
            [into.pk, topic.pk],
        )


def listings(publication: bulk.Row) -> list[str]:
    """The pages that list it, as `Listing.topic` names them."""
    tags = [*publication["topics"], *publication["author_links"]]
    return [f"{tag['kind']}/{tag['slug']}" for tag in tags if publication["kind"] == Kind.STORY]


def relist(publications: Sequence[bulk.Row]) -> None:
    """Put each story on the pages of just its present topics."""
    due = {(row["article_id"], topic): row for row in publications for topic in listings(row)}
    places = _places(row["article_id"] for row in publications)
    # Only the difference, since most changes leave a story's topics alone.
    left = []
    for pk, article, topic, date in places:
        if (row := due.get((article, topic))) and row["published_at"] == date:
            del due[article, topic]
        else:
            left.append(pk)
    if left:
        Listing.objects.filter(Among("pk", left)).delete()
    bulk.insert(Listing, [_listing(row, topic) for (_, topic), row in due.items()])


def outdated(articles: Collection[int]) -> list[bulk.Row]:
    """After a change to filing or to topics: the publications that differ, as they should be."""
    shown = Publication.objects.filter(Among("pk", articles), manuscript__isnull=False)
    names = ("article_id", "manuscript", "kind", "published_at", "topics", "author_links")
    rows: list[bulk.Row] = [dict(row) for row in shown.values(*names)]
    tags = register(carried([row["manuscript"] for row in rows]))
    return [new for row in rows if (new := row | columns(tags[row["article_id"]])) != row]


def update(publications: Sequence[bulk.Row]) -> None:
    """Store what `outdated` returned."""
    names = ("article_id", "topics", "author_links")
    bulk.update(Publication, [{name: row[name] for name in names} for row in publications])
    relist(publications)


def refresh(articles: Iterable[int]) -> None:
    """Store whatever is outdated. No words change, so a new site version stands in for events."""
    for batch in bulk.batches(articles):
        if changed := outdated(batch):
            update(changed)
            SiteVersion.renew()


def forget(erased: int) -> None:
    """A slug repeats a name, so it goes with the last publication that ever carried it."""
    theirs = list(Topic.objects.filter(publications=erased).values_list("pk", flat=True))
    Carrying.objects.filter(publication=erased).delete()
    in_use = Exists(Carrying.objects.filter(topic=OuterRef("pk")))
    gone = Topic.objects.filter(~in_use, pk__in=theirs, made_by_staff=False)
    for topic in gone.select_related("portrait"):
        if topic.portrait:  # The erasure then takes it with the article's own pictures.
            library.attach(Article(pk=erased), topic.portrait)
    gone.delete()


def meant(kind: str, typed: str) -> tuple[str, str]:
    """The kind and slug for a slug in any case, a former one, or a name. No slug if none can be."""
    slug = typed.lower() if slugs.SLUG.fullmatch(typed.lower()) else ""
    topics = Topic.objects.filter(kind=kind).values_list(*SHOWN[:2])
    by_name = topics.filter(identity=identity_of(kind, one_line(typed)))
    found: tuple[str, str] | None = topics.filter(slug=slug).first() or by_name.first()
    return found or (kind, slug)


@prepared_for_many
def _tags_and_filing(manuscripts: Placeholder) -> QuerySet[Manuscript, Any]:
    shown = Manuscript.objects.filter(Among("pk", manuscripts))
    return shown.values_list("article", "tags", "authors", *_filing("article__"))


@prepared_for_many
def _topics(identities: Placeholder) -> QuerySet[Topic, Any]:
    known = Topic.objects.filter(Among("identity", identities))
    return known.values_list("identity", "pk", "redirects_to", *SHOWN)


@prepared_for_many
def _places(publications: Placeholder) -> QuerySet[Listing, Any]:
    stored = Listing.objects.filter(Among("publication", publications))
    return stored.values_list("pk", "publication", "topic", "published_at")


def _listing(publication: bulk.Row, topic: str) -> bulk.Row:
    article, date = publication["article_id"], publication["published_at"]
    return {"publication_id": article, "topic": topic, "published_at": date}


def _filing(path: str = "") -> tuple[Subquery, Coalesce]:
    """The section that an editor chose, and the connection's or else the one it arrived with."""
    filed = Filing.objects.filter(article=OuterRef(f"{path}pk")).order_by("-pk")
    by_source = SourceSection.objects.filter(source=OuterRef(f"{path}source"))
    default = Coalesce(Subquery(by_source.values("section")), f"{path}default_section")
    return Subquery(filed.values("section")[:1]), default


def _together(
    tags: Sequence[Tag], authors: Sequence[str], chosen: str | None = "", default: str = ""
) -> list[Tag]:
    """A section among the words outranks the default, but not an editor's filing."""
    if chosen or (default and not any(tag.kind == "section" for tag in tags)):
        tags = [named("section", chosen or default), *(t for t in tags if t.kind != "section")]
    return [*tags, *(named("author", name) for name in authors)]


def _as_shown(tag: Tag, kind: str = "", slug: str = "", name: str = "") -> Tag:
    """A byline keeps the name that was approved, whatever its author's page is called."""
    name = tag.name if tag.kind == "author" else name or tag.name
    return msgspec.convert({"kind": kind, "slug": slug, "name": name}, Tag) if kind else tag


def create(tags: Sequence[Tag]) -> list[int]:
    """A topic for each, with a slug that is free."""
    taken: set[tuple[str, str]] = set()
    for batch in bulk.batches(tags):
        alike = Topic.objects.filter(
            kind__in={tag.kind for tag in batch}, slug__in={tag.slug for tag in batch}
        )
        taken.update(alike.values_list("kind", "slug"))
    rows = []
    for tag in tags:
        slug = tag.slug
        while (tag.kind, slug) in taken or (
            slug != tag.slug and Topic.objects.filter(kind=tag.kind, slug=slug).exists()
        ):
            slug += f"-{tag.identity[:6]}"
        taken.add((tag.kind, slug))
        rows.append({"kind": tag.kind, "slug": slug, "identity": tag.identity})
    return bulk.insert(Topic, rows)

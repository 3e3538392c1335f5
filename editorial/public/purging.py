"""Where a CDN may hold a copy of an article. Slugs repeat headlines, so readers never get these."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache

import msgspec

from editorial.manuscripts.words import Tag
from editorial.models import Filing, FormerSlug, Image, ImageUse, Manuscript, Publication, Topic
from editorial.pictures.picture import Picture
from editorial.public import queries, related
from editorial.public.routes.sitemaps import URLS_PER_FILE
from editorial.public.stories import topic_path
from editorial.publishing import topics
from editorial.redirects.models import Redirect
from editorial.vocabulary import Kind

EVERY_PATH = "*"
FEEDS = ("atom.xml", "rss.xml", "feed.json")
LISTS = (
    *("/archive/", "/sections/", "/corrections/", "/search/"),
    *("/api/v1/articles/", "/api/v1/notices/", "/api/v1/changes/"),
    *("/sitemap.xml", "/sitemap-pages.xml", "/sitemap-news.xml"),
)

Publications = dict[int, Publication]
Place = tuple[str, str]  # A topic's kind and slug.


def paths_showing(keys: Collection[str]) -> dict[str, list[str]]:
    """By key: the paths that show each of these articles now, or ever did."""
    found = {each.pk: each for each in Publication.objects.filter(key__in=keys)}
    paths: dict[int, list[str]] = defaultdict(list)
    for id, path in (*_own_paths(found), *_old_addresses(found), *_pictures(found)):
        paths[id].append(path)
    two_stories = cache(_two_stories)
    for id, places in _topics(found).items():
        homes = ["/", *(topic_path(*place) for place in sorted(places))]
        paths[id] += [home + file for home in homes for file in ("", *FEEDS)]
        paths[id] += related.pages_that_may_name(found[id], places)
        paths[id] += [*LISTS, f"/sitemap-{(id - 1) // URLS_PER_FILE + 1}.xml"]
        # The footer may name a standing page, and the menu a section that has no other story.
        alone = (two_stories(slug) <= {id} for kind, slug in places if kind == "section")
        if found[id].kind == Kind.PAGE or any(alone):
            paths[id].append(EVERY_PATH)
    return {found[id].key: each for id, each in paths.items()}


def _two_stories(section: str) -> set[int]:
    return set(queries.listings(f"section/{section}").values_list("publication", flat=True)[:2])


def _own_paths(found: Publications) -> Iterator[tuple[int, str]]:
    names = [(id, name) for id, each in found.items() for name in (each.slug, each.key)]
    for id, name in (
        *names,
        *FormerSlug.objects.filter(article__in=found).values_list("article", "slug"),
    ):
        if not name.startswith("#"):  # An erased slug's hash.
            page = Publication.path_of(found[id].kind, name)
            yield from (
                (id, path) for path in (page, f"{page}record/", f"/api/v1/articles/{name}/")
            )
    for id, each in found.items():
        for file in ("", "manuscript.json", "manuscript.tlog-proof"):
            yield id, each.permalink + file


def _old_addresses(found: Publications) -> Iterator[tuple[int, str]]:
    redirects = Redirect.objects.filter(article__in=found).exclude(address="")
    for id, address in redirects.values_list("article", "address"):
        yield id, address
        if "?" not in address:  # It is stored without its last slash.
            yield id, f"{address}/"


def _pictures(found: Publications) -> Iterator[tuple[int, str]]:
    used = ImageUse.objects.filter(article__in=found).values_list("article", "image")
    filed = Filing.objects.filter(article__in=found).exclude(image=None)
    pairs = sorted({*used, *filed.values_list("article", "image")})
    images = Image.objects.in_bulk([image for _, image in pairs])
    for id, image in pairs:
        picture = Picture.of(images[image], found[id].key)
        yield from ((id, picture.path_at(width)) for width in picture.widths)


def _topics(found: Publications) -> dict[int, set[Place]]:
    places: dict[int, set[Place]] = {id: set() for id in found}
    carried = topics.Carrying.objects.filter(publication__in=found)
    carriers = defaultdict(list)
    for topic, id in carried.values_list("topic", "publication"):
        carriers[topic].append(id)
    for column in ("pk", "redirects_to"):  # Their addresses, and then their former ones.
        stored = Topic.objects.filter(**{f"{column}__in": carriers})
        for topic, kind, slug in stored.values_list(column, "kind", "slug"):
            for id in carriers[topic]:
                places[id].add((kind, slug))
    # Most players and competitions have no row.
    once_public = {(id, entry.digest) for id, each in found.items() for entry in each.entries}
    rows = Manuscript.objects.filter(article__in=found).values_list("article", "digest", "tags")
    shown = [(id, tags) for id, digest, tags in rows if (id, digest) in once_public]
    addressed = topics.addressed([msgspec.convert(tags, list[Tag]) for _, tags in shown])
    for (id, _), tags in zip(shown, addressed, strict=True):
        places[id].update((tag.kind, tag.slug) for tag in tags)
    return places

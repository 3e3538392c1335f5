"""The stories under a section or tag that a search names.

Filing and renaming give a story topics whose names are in no manuscript, and so not in the index.
"""

from functools import lru_cache
from typing import Any

from django.db.models import QuerySet

from editorial.database.prepared import Placeholder, prepared
from editorial.manuscripts.words import identity_of
from editorial.models import Listing, Topic
from editorial.public import queries
from editorial.public.masthead import Masthead
from editorial.publishing import topics
from editorial.search import folding, stems

MOST = 201  # One more than a search shows.


def manuscripts(masthead: Masthead, typed: str) -> list[int]:
    asked = _stems(typed, masthead.language)
    named = [
        f"section/{section.slug}"
        for section in masthead.navigation.sections
        if _agree(asked, _stems(section.name, masthead.language))
    ]
    named += [f"{kind}/{slug}" for kind, slug in _topic(identity_of("tag", typed.strip('"')))]
    return [id for topic in named for (id,) in _newest(topic)]


@lru_cache(maxsize=1024)
def _stems(text: str, language: str) -> list[set[str]]:
    words = folding.spell(text)
    found = stems.of(words, language)
    return [found[word] for word in words]


def _agree(some: list[set[str]], others: list[set[str]]) -> bool:
    return 0 < len(some) == len(others) and all(map(set.intersection, some, others))


@prepared
def _topic(identity: Placeholder) -> QuerySet[Topic, Any]:
    return Topic.objects.filter(identity=identity).values_list(*topics.SHOWN[:2])


@prepared
def _newest(topic: Placeholder) -> QuerySet[Listing, Any]:
    newest = queries.listings(topic).order_by("-published_at", "-publication_id")
    return newest.values_list("publication__manuscript")[:MOST]

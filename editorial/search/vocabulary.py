"""The list of all words in the index, which leads from one form of a word to the others."""

from collections.abc import Collection, Iterable
from typing import Any

import msgspec
from django.db import connection
from django.db.models import F, QuerySet
from django.db.models.lookups import In

from editorial.database import bulk
from editorial.database.prepared import Placeholder, prepared
from editorial.models import SearchWord, Site
from editorial.search import folding, stems


def language() -> str:
    return Site.objects.values_list("language", flat=True).first() or "en"


def learn(pieces: Iterable[str]) -> None:
    """Add the words in these pieces of text. Call it inside `publication_lock`."""
    words = {word for word in folding.spell(" ".join(pieces)) if _may_have_forms(word)}
    if not words:
        return
    is_postgres = connection.vendor == "postgresql"
    given = "json_array_elements_text(%s::json)" if is_postgres else "json_each(%s)"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT value FROM {given} AS given WHERE (SELECT 1 FROM {SearchWord._meta.db_table}"
            " WHERE word = given.value LIMIT 1) IS NULL",
            [msgspec.json.encode(words).decode()],
        )
        new = [word for (word,) in cursor.fetchall()]
    if new:
        SearchWord.add(new, language())


def forget(terms: Collection[str]) -> None:
    for batch in bulk.batches(terms, 5000):
        SearchWord.objects.filter(term__in=batch).delete()


def forms(words: Iterable[str], language: str) -> dict[str, list[str]]:
    """Each word, then those that share a stem with it."""
    found = {word: [word] for word in words}
    for word, stems_of_word in stems.of(filter(_may_have_forms, found), language).items():
        others = {other for (other,) in _with_stems(*stems_of_word)} - {word}
        found[word] += sorted(others)
    return found


def _may_have_forms(word: str) -> bool:
    return len(word) > 1 and (word.isalpha() or not any(map(str.isdigit, word)))


@prepared
def _with_stems(*stems: Placeholder) -> QuerySet[SearchWord, Any]:
    return SearchWord.objects.filter(In(F("stem"), stems)).values_list("word")

"""Searching wire items. The database keeps an index of their `terms` by itself."""

from django.db import connection
from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

from editorial.manuscripts.words import Words
from editorial.search.folding import fold, plain_text
from editorial.search.query import MOST_PARTS
from ingest.kinds.wire.models import Item


def terms_of(words: Words) -> str:
    text = " ".join(
        [words.title, words.summary, words.byline, words.attribution, plain_text(words.body)]
    )
    return " ".join(dict.fromkeys(fold(text)))


def matching(typed: str) -> Q:
    """The items with this id, or else those that hold every word."""
    if ids := list(Item.objects.filter(upstream_id=typed).values_list("pk", flat=True)):
        return Q(pk__in=ids)
    if not (terms := fold(typed)[:MOST_PARTS]):
        return Q(pk__in=[])
    if connection.vendor == "postgresql":
        return Q(RawSQL("string_to_array(terms, ' ') @> %s::text[]", [terms], BooleanField()))
    query = " ".join(f'"{term}"' for term in terms)
    return Q(pk__in=RawSQL("SELECT rowid FROM wire_search WHERE wire_search MATCH %s", [query]))


def purge() -> None:
    """FTS5 keeps deleted terms until its segments merge."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO wire_search (wire_search) VALUES ('optimize')")

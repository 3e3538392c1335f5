"""Full-text search over manuscripts: FTS5 on SQLite, a tsvector and the text on PostgreSQL.

Text is folded and stemmed by this package, so both databases find the same articles.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from editorial.database import bulk
from editorial.manuscripts.words import FIELDS, Tag, Words, as_text
from editorial.models import SearchWord
from editorial.search import vocabulary
from editorial.search.folding import fold, plain_text
from editorial.search.query import Query, parse

Sql = tuple[str, tuple[Any, ...]]

LONGEST_TSVECTOR = 1_000_000  # PostgreSQL refuses a larger one.
# A headline's words are indexed once more behind this prefix. As terms of their own they are found
# without reading past every text that holds them, which a column or a weight would need.
HEADLINE_PREFIX = "qxh"
FIELD_END = "qxe"  # So that no phrase runs from one field into the next.
LEARNED_AT_ONCE = 50_000  # Pieces of text.
SEARCHED = {name: field for name, field in FIELDS.items() if field.search}


class Entry(msgspec.Struct, frozen=True, gc=False):
    """Words as the index takes them. Making one needs no database, so it can be done ahead."""

    document: list[str]
    text: str  # For the vocabulary.

    @classmethod
    def of(cls, words: Words) -> "Entry":
        headline, text = _searched(words, "headline"), _searched(words, "text")
        return cls(_document(headline, text), f"{headline} {text}")


def index(manuscripts: Mapping[int, Entry]) -> None:
    vocabulary.learn(_store(manuscripts))


def rebuild(manuscripts: QuerySet[Any]) -> None:
    """Replace the whole index with these manuscripts."""
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM editorial_search")
        cursor.execute(f"DELETE FROM {SearchWord._meta.db_table}")
    # A migration passes the model as it was then, which may lack a newer field.
    columns = [name for name in SEARCHED if hasattr(manuscripts.model, name)]
    rows = manuscripts.filter(erased=False).values("pk", *columns)
    pieces: set[str] = set()
    for batch in bulk.batches(rows.iterator(40), 40):  # Few at once, since some may be very long.
        pieces |= _store({row["pk"]: Entry.of(msgspec.convert(row, Words)) for row in batch})
        if len(pieces) > LEARNED_AT_ONCE:
            vocabulary.learn(pieces)
            pieces.clear()
    vocabulary.learn(pieces)


def _store(manuscripts: Mapping[int, Entry]) -> set[str]:
    """Returns the pieces of their text."""
    columns, placeholders = "rowid, words", "%s, %s"
    if _is_postgres():
        # A tsvector drops the positions of a long text, so phrases are looked for in the text.
        columns += ", text"
        placeholders = "%s, array_to_tsvector(string_to_array(%s, ' ')), %s"
    for batch in bulk.batches(manuscripts.items()):
        rows = ", ".join([f"({placeholders})"] * len(batch))
        parameters: list[Any] = [each for id, entry in batch for each in (id, *entry.document)]
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO editorial_search ({columns}) VALUES {rows}", parameters)
    return set().union(*(entry.text.split() for entry in manuscripts.values()))


def forget(manuscripts: Iterable[int]) -> None:
    """Take them out of the index, and out of the vocabulary each word that only they held."""
    terms: set[str] = set()
    stored = "text" if _is_postgres() else "words"
    with connection.cursor() as cursor:
        for batch in bulk.batches(manuscripts):
            theirs = f"FROM editorial_search WHERE rowid IN ({', '.join(['%s'] * len(batch))})"
            cursor.execute(f"SELECT {stored} {theirs}", batch)
            terms.update(term for (text,) in cursor.fetchall() for term in text.split())
            cursor.execute(f"DELETE {theirs}", batch)
        if not _is_postgres():  # FTS5 keeps deleted terms until its segments merge.
            cursor.execute("INSERT INTO editorial_search (editorial_search) VALUES ('optimize')")
    vocabulary.forget(_unused(terms))


def matches(typed: str) -> RawSQL:
    """The ids of the manuscripts, public or not, that hold every part of the query."""
    condition, parameters = _condition(parse(typed, vocabulary.language()) if typed else [])
    return RawSQL(f"SELECT rowid FROM editorial_search WHERE {condition}", parameters)


def newest(query: Query, among: Sql, most: int, *, headlines: bool = False) -> list[int]:
    """The ids of the last `most` matching manuscripts to have arrived, latest date first.

    `among` gives those that count, each as its `words_id` and when it is `dated`. The index is
    read backwards and no further than needed, so a common word costs no more than a rare one.
    """
    condition, terms = _condition(query, HEADLINE_PREFIX if headlines else "")
    rows, parameters = among
    # A subquery for each match leaves the planner no join to order wrongly.
    date = f"(SELECT dated FROM ({rows}) AS shown WHERE words_id = editorial_search.rowid)"
    matching = f"editorial_search WHERE {condition} AND {date} IS NOT NULL ORDER BY rowid DESC"
    if _is_postgres() and any(len(part) > 1 for part in query) and _is_rare(condition, terms):
        # The planner would take a word with many forms for a common one, and read every row.
        # With the words hidden from it and no index in this order, it looks them up.
        hidden = condition.replace("%s::tsquery", "(SELECT %s::tsquery)")
        matching = (
            f"(SELECT rowid FROM editorial_search WHERE {hidden} ORDER BY rowid + 0 DESC OFFSET 0)"
            f" AS editorial_search WHERE {date} IS NOT NULL"
        )
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id FROM (SELECT rowid AS id, {date} AS dated FROM {matching} LIMIT %s"
            ") AS candidates ORDER BY dated DESC, id DESC",
            [*parameters, *terms, *parameters, most],
        )
        return [id for (id,) in cursor.fetchall()]


def _is_rare(condition: str, parameters: list[str]) -> bool:
    """Whether fewer than two of about forty rows, spread over the whole index, match."""
    last = "(SELECT max(rowid) FROM editorial_search)"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT count(*) FILTER (WHERE {condition}) < 2 FROM editorial_search"
            f" WHERE rowid = ANY (ARRAY (SELECT generate_series({last}, 1, -1 - {last} / 40)))",
            parameters,
        )
        return bool(cursor.fetchall()[0][0])


def _condition(query: Query, prefix: str = "") -> tuple[str, list[str]]:
    def as_terms(phrase: Iterable[str]) -> str:
        return " ".join(prefix + term for term in fold(" ".join(phrase)))

    parts = list(filter(None, (sorted(set(map(as_terms, part)) - {""}) for part in query)))
    if not parts:
        return "FALSE", []
    if not _is_postgres():
        choices = (" OR ".join(f'"{phrase}"' for phrase in part) for part in parts)
        return "words MATCH %s", [" AND ".join(f"({choice})" for choice in choices)]
    every_word = " & ".join(f"({'|'.join(part).replace(' ', '&')})" for part in parts)
    runs = [part for part in parts if any(" " in phrase for phrase in part)]
    in_order = (f"({' OR '.join(['strpos(text, %s) > 0'] * len(part))})" for part in runs)
    phrases = (f" {phrase} " for part in runs for phrase in part)
    return " AND ".join(["words @@ %s::tsquery", *in_order]), [every_word, *phrases]


def _searched(words: Words, where: str) -> str:
    texts = []
    for name, field in SEARCHED.items():
        if field.search == where and (value := getattr(words, name)):
            for each in value if isinstance(value, tuple) else [value]:
                text = each.name if isinstance(each, Tag) else as_text(each)
                texts.append(plain_text(text) if field.html else text)
    return f" {FIELD_END} ".join(texts)


def _document(headline: str, text: str) -> list[str]:
    """What the index stores beside the id."""
    first = fold(headline)
    terms = [*(HEADLINE_PREFIX + term for term in first), *first, FIELD_END, *fold(text)]
    if _is_postgres():
        return [" ".join(dict.fromkeys(terms))[:LONGEST_TSVECTOR].strip(), f" {' '.join(terms)} "]
    return [" ".join(terms)]


def _unused(terms: set[str]) -> list[str]:
    given, holds = "json_each(%s)", "words MATCH given.value"
    with connection.cursor() as cursor:
        if _is_postgres():
            given, holds = "json_array_elements_text(%s::json)", "words @@ given.value::tsquery"
            # Hoping for an early match, it would read the whole table for each rare term.
            cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute(
            f"SELECT value FROM {given} AS given"
            f" WHERE (SELECT 1 FROM editorial_search WHERE {holds} LIMIT 1) IS NULL",
            [msgspec.json.encode(terms).decode()],
        )
        unused = [term for (term,) in cursor.fetchall()]
        if _is_postgres():
            cursor.execute("SET LOCAL enable_seqscan TO DEFAULT")
    return unused


def _is_postgres() -> bool:
    return connection.vendor == "postgresql"

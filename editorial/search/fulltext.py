"""Full-text search over manuscripts: FTS5 on SQLite, a tsvector and the text on PostgreSQL.

Text is folded into plain words here, so both databases find the same articles.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import msgspec
from anyascii import anyascii
from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from editorial.database import bulk
from editorial.manuscripts.words import FIELDS, Words, as_text

Sql = tuple[str, tuple[Any, ...]]

MOST_TERMS = 12
LONGEST_WORD = 100
LONGEST_TSVECTOR = 1_000_000  # PostgreSQL refuses a larger one.
# A headline's words are indexed once more behind this prefix. As terms of their own they are found
# without reading past every text that holds them, which a column or a weight would need.
HEADLINE_PREFIX = "qxh"
SEARCHED = {name: field for name, field in FIELDS.items() if field.search}

INLINE_MARKUP = re.compile(r"</?(?:a|b|i|em|strong|code|span|sub|sup|s|u)\b[^>]*>")
MARKUP = re.compile(r"<[^>]*>")
WORD = re.compile(rf"[a-z0-9]{{1,{LONGEST_WORD}}}")
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "HANGUL")
# Accents, and the vowel marks that these scripts mostly leave unwritten.
OPTIONAL_MARKS = ("COMBINING", "HEBREW", "ARABIC", "SYRIAC")


def fold(text: str) -> list[str]:
    """Words without case, accents or what is invisible, such as a soft hyphen."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return WORD.findall(BEYOND_ASCII.sub(lambda found: _fold_character(found[0]), text))


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if category[0] == "M" and name.startswith(OPTIONAL_MARKS):
        return ""
    if name == "ARABIC TATWEEL" or (category == "Cf" and name != "ZERO WIDTH SPACE"):
        return ""
    if category[0] not in "LNM":
        return " "
    if name.startswith(UNSPACED):  # With no spaces to go by, each character is a word.
        return f" u{ord(character):x} "
    return "".join(WORD.findall(anyascii(character).lower()))


def plain_text(body: str) -> str:
    return html.unescape(MARKUP.sub(" ", INLINE_MARKUP.sub("", body)))


def index(manuscripts: Mapping[int, Words]) -> None:
    columns, placeholders = "rowid, words", "%s, %s"
    if _is_postgres():
        # A tsvector drops the positions of a long text, so phrases are looked for in the text.
        columns += ", text"
        placeholders = "%s, array_to_tsvector(string_to_array(%s, ' ')), %s"
    for batch in bulk.batches(manuscripts.items()):
        rows = ", ".join([f"({placeholders})"] * len(batch))
        parameters: list[Any] = [part for id, words in batch for part in (id, *_document(words))]
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO editorial_search ({columns}) VALUES {rows}", parameters)


def rebuild(manuscripts: QuerySet[Any]) -> None:
    """Replace the whole index with these manuscripts."""
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM editorial_search")
    # A migration passes the model as it was then, which may lack a newer field.
    columns = [name for name in SEARCHED if hasattr(manuscripts.model, name)]
    rows = manuscripts.filter(erased=False).values("pk", *columns)
    for batch in bulk.batches(rows.iterator(40), 40):
        index({row["pk"]: msgspec.convert(row, Words) for row in batch})


def forget(manuscripts: Iterable[int]) -> None:
    with connection.cursor() as cursor:
        rows = [[id] for id in manuscripts]
        cursor.executemany("DELETE FROM editorial_search WHERE rowid = %s", rows)
        if not _is_postgres():  # FTS5 keeps deleted terms until its segments merge.
            cursor.execute("INSERT INTO editorial_search (editorial_search) VALUES ('optimize')")


def matches(query: str) -> RawSQL:
    """The ids of the manuscripts, public or not, that hold every word of the query."""
    condition, parameters = _condition(query)
    return RawSQL(f"SELECT rowid FROM editorial_search WHERE {condition}", parameters)


def newest(query: str, among: Sql, most: int, *, headlines: bool = False) -> list[int]:
    """The ids of the last `most` matching manuscripts to have arrived, latest date first.

    `among` gives those that count, each as its `words_id` and when it is `dated`. The index is
    read backwards and no further than needed, so a common word costs no more than a rare one.
    """
    condition, terms = _condition(query, HEADLINE_PREFIX if headlines else "")
    rows, parameters = among
    # A subquery for each match leaves the planner no join to order wrongly.
    date = f"(SELECT dated FROM ({rows}) AS shown WHERE words_id = editorial_search.rowid)"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id FROM (SELECT rowid AS id, {date} AS dated FROM editorial_search"
            f" WHERE {condition} AND {date} IS NOT NULL ORDER BY rowid DESC LIMIT %s"
            ") AS candidates ORDER BY dated DESC, id DESC",
            [*parameters, *terms, *parameters, most],
        )
        return [id for (id,) in cursor.fetchall()]


def _condition(query: str, prefix: str = "") -> tuple[str, list[str]]:
    terms = filter(None, map(fold, query.split()))
    phrases = [[prefix + word for word in words] for words in terms][:MOST_TERMS]
    if not phrases:
        return "FALSE", []
    if _is_postgres():
        every_word = " & ".join(word for words in phrases for word in words)
        runs = [f" {' '.join(words)} " for words in phrases if len(words) > 1]
        return "words @@ %s::tsquery" + " AND strpos(text, %s) > 0" * len(runs), [every_word, *runs]
    return "words MATCH %s", [" ".join(f'"{" ".join(words)}"' for words in phrases)]


def _document(words: Words) -> list[str]:
    """What the index stores beside the id."""
    headline: list[str] = []
    text: list[str] = []
    for name, field in SEARCHED.items():
        value = as_text(getattr(words, name))
        folded = fold(plain_text(value) if field.html else value)
        (headline if field.search == "headline" else text).extend(folded)
    terms = [*(HEADLINE_PREFIX + word for word in headline), *headline, *text]
    if _is_postgres():
        return [" ".join(dict.fromkeys(terms))[:LONGEST_TSVECTOR].strip(), f" {' '.join(terms)} "]
    return [" ".join(terms)]


def _is_postgres() -> bool:
    return connection.vendor == "postgresql"

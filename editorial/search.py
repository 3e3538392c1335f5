"""Full-text search over manuscripts: FTS5 on SQLite, a tsvector on PostgreSQL.

Text is folded into plain words here, so both databases find the same articles.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from anyascii import anyascii
from django.db import connection
from django.db.models.expressions import RawSQL

from editorial import bulk
from editorial.words import Words

MOST_TERMS = 12
LONGEST_WORD = 100
INDEXED_LENGTH = 400_000  # PostgreSQL refuses a tsvector past one megabyte.

INLINE_MARKUP = re.compile(r"</?(?:a|b|i|em|strong|code|span|sub|sup|s|u)\b[^>]*>")
MARKUP = re.compile(r"<[^>]*>")
WORD = re.compile(rf"[a-z0-9]{{1,{LONGEST_WORD}}}")
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "HANGUL")


def fold(text: str) -> list[str]:
    """Words without case or accents."""
    text = unicodedata.normalize("NFKC", text).casefold()
    return WORD.findall(BEYOND_ASCII.sub(lambda found: _fold_character(found[0]), text))


@lru_cache(maxsize=8192)
def _fold_character(character: str) -> str:
    name = unicodedata.name(character, "")
    if name.startswith("COMBINING"):
        return ""
    if unicodedata.category(character)[0] not in "LNM":
        return " "
    if name.startswith(UNSPACED):  # With no spaces to go by, each character is a word.
        return f" u{ord(character):x} "
    return "".join(WORD.findall(anyascii(character).lower()))


def plain_text(body: str) -> str:
    return html.unescape(MARKUP.sub(" ", INLINE_MARKUP.sub("", body)))


def index(manuscripts: Mapping[int, Words]) -> None:
    value = "to_tsvector('simple', %s)" if _postgres() else "%s"
    for batch in bulk.batches(manuscripts.items()):
        rows = ", ".join([f"(%s, {value})"] * len(batch))
        parameters = [part for id, words in batch for part in (id, _document(words))]
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO editorial_search (rowid, words) VALUES {rows}", parameters)


def forget(manuscripts: Iterable[int]) -> None:
    with connection.cursor() as cursor:
        rows = [[id] for id in manuscripts]
        cursor.executemany("DELETE FROM editorial_search WHERE rowid = %s", rows)
        if not _postgres():  # FTS5 keeps deleted terms until its segments merge.
            cursor.execute("INSERT INTO editorial_search (editorial_search) VALUES ('optimize')")


def matches(query: str) -> RawSQL:
    """The ids of the manuscripts, public or not, that hold every word of the query."""
    condition, parameters = _condition(query)
    return RawSQL(f"SELECT rowid FROM editorial_search WHERE {condition}", parameters)


def _condition(query: str) -> tuple[str, list[str]]:
    phrases = [words for term in query.split()[:MOST_TERMS] if (words := fold(term))]
    if not phrases:
        return "FALSE", []
    if _postgres():
        return "words @@ to_tsquery('simple', %s)", [" & ".join(map(" <-> ".join, phrases))]
    return "words MATCH %s", [" ".join(f'"{" ".join(words)}"' for words in phrases)]


def _document(words: Words) -> str:
    text = f"{words.title} {words.summary} {plain_text(words.body)}"
    return " ".join(fold(text))[:INDEXED_LENGTH]


def _postgres() -> bool:
    return connection.vendor == "postgresql"

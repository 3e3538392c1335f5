"""The few lines of a text that show why a search found it."""

import re
from collections.abc import Iterable
from itertools import islice

from msgspec import Struct

from editorial.search.folding import is_unspaced
from editorial.search.query import Phrase, Query

LENGTH = 220
LEAD_IN = 60  # How much may stand before the first match.
MOST_MATCHES = 40

# What the index ignores within a word: accents, vowel marks, the tatweel and soft hyphens.
_IGNORED = "[\u00ad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f]*"


class Piece(Struct, frozen=True):
    text: str
    matches: bool = False


class PassageFinder:
    def __init__(self, query: Query) -> None:
        parts = (f"({'|'.join(map(_pattern, part))})" for part in query)
        self._anywhere = re.compile("|".join(parts) or "(?!)")

    def find(self, texts: Iterable[str]) -> list[Piece]:
        """Where the most parts of the query stand together. Empty if none of them is there."""
        best: list[re.Match[str]] = []
        chosen = ""
        for text in texts:
            found = self._matches(text)
            for place, first in enumerate(found):
                end = first.start() + LENGTH - LEAD_IN
                near = [first, *(each for each in found[place + 1 :] if each.end() <= end)]
                if _parts_in(near) > _parts_in(best):
                    best, chosen = near, text
                if _parts_in(best) == self._anywhere.groups:
                    return _pieces(chosen, best)
        return _pieces(chosen, best) if best else []

    def _matches(self, text: str) -> list[re.Match[str]]:
        # Searching small letters is far quicker than ignoring case. Only İ would change its length.
        small = text.replace("İ", "i").lower()
        whole = (each for each in self._anywhere.finditer(small) if _starts_a_word(each))
        return list(islice(whole, MOST_MATCHES))


def _pattern(phrase: Phrase) -> str:
    ending = "" if is_unspaced(phrase[-1][-1]) else r"(?![^\W\u0e00-\ud7af])"
    return r"[\W_]*".join(map(_word_pattern, phrase)) + ending


def _word_pattern(word: str) -> str:
    """Folding case turns ß into ss and ς into σ."""  # noqa: RUF002
    if word.isascii() or word[0] < "\u0590":
        return re.escape(word).replace("ss", "(?:ss|ß)").replace("σ", "[σς]")
    return "".join(re.escape(letter) + _IGNORED for letter in word)


def _starts_a_word(found: re.Match[str]) -> bool:
    before = found.string[found.start() - 1 : found.start()]
    return not before.isalnum() or is_unspaced(before) or is_unspaced(found[0][0])


def _parts_in(matches: list[re.Match[str]]) -> int:
    return len({each.lastindex for each in matches})


def _pieces(text: str, matches: list[re.Match[str]]) -> list[Piece]:
    """From the start of its sentence if that is near, and cut between words."""
    first, last = matches[0].start(), matches[-1].end()
    start, opening = max(0, first - LEAD_IN), ""
    if (stop := text.rfind(". ", start, first)) >= 0:
        start = stop + 2
    elif start:
        start, opening = text.find(" ", start, first) + 1 or start, "…"
    end, closing = max(start + LENGTH, last), ""
    if text[end:].strip():
        space = text.rfind(" ", last, end)
        end, closing = space if space >= 0 else end, "…"
    pieces = []
    for match in matches:
        pieces += [
            Piece(opening + text[start : match.start()]),
            Piece(text[slice(*match.span())], True),
        ]
        start, opening = match.end(), ""
    return [*pieces, Piece(text[start:end] + closing)]

"""The few lines of a text that show why a search found it."""

import re
from collections.abc import Iterable
from itertools import islice
from os.path import commonprefix

from msgspec import Struct

from editorial.search.folding import is_unspaced, plain_text
from editorial.search.query import Part, Query

LENGTH = 220
LEAD_IN = 60  # How much may stand before the first match.
MOST_MATCHES = 40


class Piece(Struct, frozen=True):
    text: str
    matches: bool = False


class PassageFinder:
    def __init__(self, query: Query) -> None:
        self._any_part = re.compile("|".join(f"({_pattern(part)})" for part in query))
        self._beginnings = list(map(_beginning, query))

    def find(self, paragraphs: Iterable[str]) -> list[Piece]:
        """Where in this HTML the most parts of the query stand together. Empty if none is there."""
        best: list[re.Match[str]] = []
        chosen = ""
        for paragraph in paragraphs:
            # Most paragraphs are ruled out here, at a tenth of the cost.
            if sum(map(_small(paragraph).__contains__, self._beginnings)) <= _parts_in(best):
                continue
            text = " ".join(plain_text(paragraph).split())
            found = list(
                islice(filter(_is_whole, self._any_part.finditer(_small(text))), MOST_MATCHES)
            )
            for place, first in enumerate(found):
                end = first.start() + LENGTH - LEAD_IN
                near = [first, *(each for each in found[place + 1 :] if each.end() <= end)]
                if _parts_in(near) > _parts_in(best):
                    best, chosen = near, text
            if _parts_in(best) == len(self._beginnings):
                break
        return _pieces(chosen, best) if best else []


def _small(text: str) -> str:
    """Of the same length, so that a match's place in it is its place in the text."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def _beginning(part: Part) -> str:
    """The letters that any match for it begins with, as far as they are sure."""
    shared = commonprefix([phrase[0] for phrase in part])  # noqa: RUF071
    return "" if _may_hold_marks(shared) else shared.partition("ss")[0].removesuffix("s")


def _pattern(part: Part) -> str:
    longest_first = sorted(part, key=lambda phrase: -len("".join(phrase)))
    return "|".join(r"\W*".join(map(_word_pattern, phrase)) for phrase in longest_first)


def _word_pattern(word: str) -> str:
    if _may_hold_marks(word):
        return r"[^\w\s]*".join(map(re.escape, word))
    return re.escape(word).replace("ss", "(?:ss|ß)")


def _may_hold_marks(word: str) -> bool:
    """Hebrew and Arabic may be written with vowel marks, which the index ignores."""
    return "\u0590" <= word[:1] < "\u0700"


def _is_whole(found: re.Match[str]) -> bool:
    text, (start, end) = found.string, found.span()
    edges = (text[start - 1 : start], found[0][0]), (text[end : end + 1], found[0][-1])
    return all(not out.isalnum() or is_unspaced(out) or is_unspaced(own) for out, own in edges)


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

"""Text as words. The index holds each as a term: in small Latin letters, with no accents."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

from anyascii import anyascii

LONGEST_WORD = 100

INLINE_MARKUP = re.compile(r"</?(?:a|b|i|em|strong|code|span|sub|sup|s|u)\b[^>]*>")
MARKUP = re.compile(r"<[^>]*>")
TERM = re.compile(rf"[a-z0-9]{{1,{LONGEST_WORD}}}")
SPELLED_WORD = re.compile(rf"[a-z0-9\x80-\U0010ffff]{{1,{LONGEST_WORD}}}")
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
PUNCTUATION_AS_SPACES = {code: " " for code in range(128) if not chr(code).isalnum()}
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "HANGUL")
# Accents, and the vowel marks that these scripts mostly leave unwritten.
OPTIONAL_MARKS = ("COMBINING", "HEBREW", "ARABIC", "SYRIAC")


def plain_text(body: str) -> str:
    return html.unescape(MARKUP.sub(" ", INLINE_MARKUP.sub("", body)))


def fold(text: str) -> list[str]:
    """Its terms: without case, accents or what is invisible, such as a soft hyphen."""
    plain = _small(text, _folded)
    terms = plain.translate(PUNCTUATION_AS_SPACES).split()  # Quicker than the pattern.
    return terms if max(map(len, terms), default=0) <= LONGEST_WORD else TERM.findall(plain)


def spell(text: str) -> list[str]:
    """The same words in their own letters, accents and all, as a stemmer needs them."""
    return SPELLED_WORD.findall(_small(text, _spelled))


@lru_cache(maxsize=8192)
def is_unspaced(character: str) -> bool:
    """With no spaces to go by, each character of such a script is a word."""
    return unicodedata.name(character, "").startswith(UNSPACED)


def _small(text: str, beyond_ascii: Callable[[str], str]) -> str:
    if text.isascii():
        return text.lower()
    small = unicodedata.normalize("NFKC", text).casefold()
    return BEYOND_ASCII.sub(lambda found: beyond_ascii(found[0]), small)


@lru_cache(maxsize=8192)
def _spelled(character: str) -> str:
    name, category = unicodedata.name(character, ""), unicodedata.category(character)
    if category[0] == "M" and name.startswith(OPTIONAL_MARKS):
        return ""
    if name == "ARABIC TATWEEL" or (category == "Cf" and name != "ZERO WIDTH SPACE"):
        return ""
    if category[0] not in "LNM":
        return " "
    return f" {character} " if is_unspaced(character) else character


@lru_cache(maxsize=8192)
def _folded(character: str) -> str:
    spelled = _spelled(character)
    if spelled == character:
        return "".join(TERM.findall(anyascii(character).lower()))
    return f" u{ord(character):x} " if spelled.strip() else spelled

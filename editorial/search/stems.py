"""What the forms and spellings of one word have in common."""

from collections.abc import Iterable

from Stemmer import Stemmer

from editorial.search.folding import fold

SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
STEMMED_AS = {"nb": "no", "nn": "no"}


def of(words: Iterable[str], language: str) -> dict[str, set[str]]:
    """Each word's stems: as it is written, without its accents, and with ü written as ue."""
    stemmer = _stemmer(language)

    def stem(word: str) -> str:
        found = (stemmer and stemmer.stemWord(word)) or word
        return found if found.isascii() else "".join(fold(found))

    return {word: set(map(stem, spellings(word))) for word in words}


def spellings(word: str) -> set[str]:
    if word.isascii():
        return {word}
    return {word, "".join(fold(word)), "".join(fold(word.translate(SPELLED_OUT)))}


def _stemmer(language: str) -> Stemmer | None:
    """A new one each time, since threads cannot share it. None if the language has none."""
    code = language.lower().partition("-")[0]
    try:
        return Stemmer(STEMMED_AS.get(code, code), 0)
    except KeyError:
        return None

"""What someone typed into a search box, as the words and phrases that would match it."""

import re
from itertools import islice, product

from editorial.search import folding, stems, vocabulary

MOST_PARTS = 12
MOST_SPELLINGS = 8  # Of one phrase.

Phrase = tuple[str, ...]  # Its words, as they are spelled.
Part = list[Phrase]  # Any one of these will do.
Query = list[Part]  # A text must have them all.

_QUOTES = '"“”„«»「」'
_PART = re.compile(f"[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|([^\\s{_QUOTES}]+)")


def parse(typed: str, language: str) -> Query:
    """A lone word stands for all its forms. Quoted or joined words stand only for themselves."""
    found = ((folding.spell(quoted or bare), not bare) for quoted, bare in _PART.findall(typed))
    parts = [(words, quoted) for words, quoted in found if words][:MOST_PARTS]
    forms = vocabulary.forms((word for words, _ in parts for word in words), language)
    query = []
    for words, quoted in parts:
        if quoted or len(words) > 1:
            spellings = product(*(_same_word(forms[word]) for word in words))
            query.append(list(islice(spellings, MOST_SPELLINGS)))
        else:
            query.append([(form,) for form in forms[words[0]]])
    return query


def _same_word(forms: list[str]) -> list[str]:
    """Those that only spell the first another way, as Gruenwald does Grünwald."""
    return [form for form in forms if stems.spellings(form) & stems.spellings(forms[0])]

"""Which way a text runs. A browser goes by its first letter, so "BBC" would turn Arabic round."""

import re

from editorial.search.folding import plain_text

RIGHT_TO_LEFT = re.compile(
    r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
LETTER = re.compile(r"[^\W\d_]")


def direction(text: str, *around: str) -> str:
    """That of most words. If the text mixes both, those `around` it count too. Any may be HTML."""
    if not RIGHT_TO_LEFT.search(text):
        return "ltr"
    leftward = _leftward(text)
    if not all(leftward):
        leftward += _leftward(" ".join(around))
    return "rtl" if 2 * sum(leftward) >= len(leftward) else "ltr"


def _leftward(text: str) -> list[bool]:
    words = filter(LETTER.search, plain_text(text).split())
    return [bool(RIGHT_TO_LEFT.search(word)) for word in words]

"""Titles, names and captions, which exports hold as HTML."""

import re
from html import unescape

from editorial.manuscripts.words import one_line

_UNSEEN = re.compile(r"<(script|style)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.I)
_BREAK = re.compile(r"</?(?:p|br|div|li|h[1-6])\b[^<>]*+>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*+>")


def plain(html: str) -> str:
    if "<" in html:
        html = _TAG.sub("", _BREAK.sub(" ", _UNSEEN.sub("", html)))
    return one_line(unescape(html))

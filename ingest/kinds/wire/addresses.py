"""The little of a wire's address that may be repeated. Any part after its host may be a key."""

import re
from urllib.parse import unquote, urljoin, urlsplit

from ingest.network.addresses import HIDDEN, without_query

_WORD = r"(?:[a-z]{1,12}\d?|\d{1,4})"
# Such as news, v2, en-gb or rss2.xml. No key that a machine makes looks like these.
_ORDINARY = re.compile(rf"(?:{_WORD}(?:[._-]{_WORD}){{0,2}})?")


def base_for_links(url: str) -> str:
    """Readers get these links, so one that needs the key is better broken."""
    folder = urljoin(url, ".")
    is_safe = all(map(_ORDINARY.fullmatch, urlsplit(folder).path.split("/")))
    return folder if is_safe else urljoin(url, "/")


def moved_to(location: str, url: str, *, has_secret: bool) -> str:
    """A redirect may carry our key along, in its path or under any name in its query."""
    ours, address = urlsplit(url), urljoin(url, location)
    parts = [*ours.path.split("/"), *(pair.split("=", 1)[-1] for pair in ours.query.split("&"))]
    keys = {unquote(part).partition(".")[0] for part in parts if not _ORDINARY.fullmatch(part)}
    theirs = urlsplit(address)
    path = "/".join(
        HIDDEN if any(key and key in unquote(part) for key in keys) else part
        for part in theirs.path.split("/")
    )
    shown = theirs._replace(path=path).geturl()
    if theirs.query and (ours.query or keys or has_secret):
        shown = f"{without_query(shown)} (with a query)"
    return shown[:500]

"""One spelling for all the ways of writing an old address."""

import hashlib
import unicodedata
from urllib.parse import parse_qsl, unquote, urlsplit

from editorial.manuscripts.words import printable

# WordPress's addresses without pretty permalinks. No other parameter tells two addresses apart.
ID_PARAMETERS = ("p", "page_id", "cat")
PARAMETERS = (*ID_PARAMETERS, "tag", "feed")


def normal(address: str) -> str:
    """Of a path or a whole address, as it is written in a link. Empty if it is neither."""
    try:
        parts = urlsplit(address.strip())
    except ValueError:
        return ""
    if not (parts.netloc or parts.path.startswith("/")):
        return ""
    return spelled(unquote(parts.path), dict(parse_qsl(parts.query)) if parts.query else {})


def spelled(path: str, query: dict[str, str]) -> str:
    """Of a path and a query that are decoded already."""
    name = next((name for name in PARAMETERS if query.get(name)), "")
    path = path.removeprefix("/index.php").rstrip("/") or "/"
    address = f"{path}?{name}={unquote(query[name])}" if name else path
    return unicodedata.normalize("NFC", printable(address)).lower()


def digest(normal_address: str) -> str:
    return hashlib.sha256(normal_address.encode()).hexdigest()[:32]

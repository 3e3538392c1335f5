"""Addresses made from words in any script."""

import hashlib
import re
import unicodedata

from anyascii import anyascii

LENGTH = 80
KEY = re.compile(r"[0-9a-f]{20}")
SLUG = re.compile(r"[a-z0-9_-]+")
PLAIN_ID = re.compile(rf"[a-z0-9_-]{{1,{LENGTH}}}")
WORD = re.compile(r"[a-z0-9]+")
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def slugify(text: str) -> str:
    plain = BEYOND_ASCII.sub(lambda found: anyascii(found[0]), text[: LENGTH * 4])
    slug = "-".join(WORD.findall(plain.lower().replace("'", "")))
    return slug if len(slug) <= LENGTH else slug[:LENGTH].rsplit("-", 1)[0]


def stem(*suggestions: str) -> str:
    """The slug that an article gets if it is free. It never looks like a permalink's key."""
    slug = next(filter(None, map(slugify, filter(None, suggestions))), "article")
    return f"article-{slug}" if KEY.fullmatch(slug) else slug


def for_id(identity: str) -> str:
    """A slug that differs for every identity, however alike two of them look."""
    if PLAIN_ID.fullmatch(identity):
        return identity
    return f"{slugify(identity)}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}".lstrip("-")


def for_name(name: str) -> str:
    """The address to suggest, should a topic be new. Symbols count: C++ is not C#."""
    name = unicodedata.normalize("NFC", name)
    plain = re.fullmatch(r"[\w\s'’.&-]+", name) and slugify(name)
    return plain or for_id(name.casefold())


def for_topic(kind: str, name: str) -> str:
    """The brackets that tell two authors of one name apart are no symbols of the name."""
    return for_name(re.sub(r"[\[\]]", "", name) if kind == "author" else name)


def hashed(slug: str) -> str:
    """What is kept of an erased article's slug: enough to answer 410 and never to reuse it."""
    return "#" + hashlib.sha256(slug.encode()).hexdigest()

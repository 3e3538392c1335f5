"""Refusing a form whose page showed something that has changed since."""

import hashlib

from editorial.errors import Overtaken


def fingerprint(state: object) -> str:
    """A page sends this back as `seen`, to say what it showed."""
    return hashlib.sha256(repr(state).encode()).hexdigest()[:16]


def require_unchanged(state: object, seen: str | None) -> None:
    if seen is not None and seen != fingerprint(state):
        raise Overtaken("Someone has changed this since you opened the page, so nothing was saved.")

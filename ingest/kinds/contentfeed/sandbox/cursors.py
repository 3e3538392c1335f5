"""Cursors that are signed, so that a client can neither make one up nor edit one."""

import base64
import hmac
from datetime import datetime

import msgspec


class Cursor(msgspec.Struct, frozen=True, array_like=True):
    feed: str
    endpoint: str
    revision: int
    issued: datetime
    journal: int  # Where changes go on from; for a snapshot, the point that it is pinned to.
    snapshot: str = ""
    scanned: int = 0


def seal(cursor: Cursor, secret: bytes) -> str:
    payload = base64.urlsafe_b64encode(msgspec.msgpack.encode(cursor)).decode()
    return f"{payload}.{_signature(payload, secret)}"


def unseal(token: str, secret: bytes) -> Cursor | None:
    payload, _, signature = token.partition(".")
    if not hmac.compare_digest(signature.encode(), _signature(payload, secret).encode()):
        return None
    return msgspec.msgpack.decode(base64.urlsafe_b64decode(payload), type=Cursor)


def _signature(payload: str, secret: bytes) -> str:
    # Plain base64 has "+", "/" and "=", which catch a client that forgets to escape a cursor.
    return base64.b64encode(hmac.digest(secret, payload.encode(), "sha256")).decode()

"""What the service sends. A reply is cut into deliveries before any item in it is judged."""

import hashlib
import json
from typing import Any

import msgspec
from msgspec import Struct

from editorial.manuscripts.words import printable
from ingest.network.errors import Advice, UpstreamError

LONGEST_ID = 200
MOST_ITEMS = 1000  # In one reply. The service sends 100 at most.


class Delivery(Struct, frozen=True):
    """An item as it came, and what can be told of it whatever state it is in."""

    raw: str
    id: str  # Empty unless an answer could name it.
    fingerprint: str
    rule: str
    count: int | None


class Post(Struct, rename="camel"):
    """`sections` and `conclusion` repeat the rendered text, so their shape does not matter."""

    title: str
    slug_suggestion: object = None


class Rendered(Struct):
    html: str
    markdown: str | None = None


class Content(Struct):
    post: Post
    rendered: Rendered


class ReceiptItem(Struct):
    status: str = ""


class Receipt(Struct):
    ok: bool
    item: ReceiptItem | None = None


class Complaint(Struct):
    message: str


class Failure(Struct):
    error: Complaint


class _Latest(Struct):
    available: bool
    item: Any = None


class _Batch(Struct):
    items: list[Any]


def deliveries(body: bytes, *, batch: bool) -> list[Delivery]:
    # Not msgspec's decoder: it refuses a whole reply for half an emoji in one item.
    try:
        reply = json.loads(body.decode(errors="replace"), strict=False)
        items = _batch(reply) if batch else _latest(reply)
        return [_delivery(item) for item in items]
    except msgspec.ValidationError as error:
        raise UpstreamError(f"The service's reply breaks its contract: {error}.") from None
    except ValueError:
        raise UpstreamError("The service's reply is not valid JSON.", Advice.RETRY) from None
    except RecursionError:
        raise UpstreamError("The service's reply is nested too deeply.") from None


def _latest(reply: object) -> list[object]:
    latest = msgspec.convert(reply, _Latest)
    if latest.available and latest.item is None:
        raise UpstreamError("The service said that an item is available, and sent none.")
    return [latest.item] if latest.available else []


def _batch(reply: object) -> list[object]:
    if isinstance(reply, dict) and reply.get("available") is False:
        return []
    items = msgspec.convert(reply, _Batch).items
    if len(items) > MOST_ITEMS:
        raise UpstreamError(f"The service sent more than {MOST_ITEMS:,} items at once.")
    return items


def _delivery(item: object) -> Delivery:
    fields = item if isinstance(item, dict) else {}
    id, rule, count = fields.get("id"), fields.get("ruleName"), fields.get("deliveryCount")
    # A path would lose "." and "..", and the answer would go somewhere else.
    if not (isinstance(id, str) and id.isprintable() and id.strip(". ") and len(id) <= LONGEST_ID):
        id = ""
    identity = [id] if id else ["", fields | {"deliveryCount": None} if fields else item]
    return Delivery(
        raw=json.dumps(item, ensure_ascii=False).encode(errors="backslashreplace").decode(),
        id=id,
        fingerprint=hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest(),
        rule=printable(rule)[:200] if isinstance(rule, str) else "",
        count=count if type(count) is int and 0 <= count < 2**31 else None,
    )

"""Reading a page's items: each is a delivery, or a bad item that may still take a story down."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django.utils import timezone
from msgspec import Raw, Struct

from editorial.manuscripts.words import printable
from editorial.vocabulary import Verdict
from ingest.kinds.contentfeed import wire
from ingest.kinds.contentfeed.deliveries import Delivery, TakeDown, delivery
from ingest.kinds.contentfeed.explaining import explain
from ingest.network import http
from ingest.network.errors import UpstreamError

Fields = dict[str, Raw]


class BadItem(Struct, frozen=True, kw_only=True):
    cause: str
    upstream_id: str = ""  # Empty if it cannot be read.
    version: int = 0  # Likewise.
    ours: bool = False  # It has an id, and names this organization and feed.
    take_down: TakeDown | None = None


Item = Delivery | BadItem


def read(raws: list[Raw], organization: str, feed: str) -> list[Item]:
    items: list[Item] = []
    for place, raw in enumerate(raws, 1):
        try:
            item = http.decode(bytes(raw), wire.Item)
            fault = wire.fault(item.article, organization, feed)
        except UpstreamError as error:
            fault = explain(error, wire.Item)
        items.append(_salvage(raw, place, fault, (organization, feed)) if fault else delivery(item))
    return items


def take_downs(items: Iterable[Item]) -> list[TakeDown]:
    return [take_down for item in items if (take_down := item.take_down)]


def readable(fields: Fields, name: str, shape: Any) -> Any:
    """One field's value, or None if it is missing or not of this type."""
    with suppress(KeyError, UpstreamError):
        return http.decode(bytes(fields[name]), shape)
    return None


def _salvage(raw: Raw, place: int, fault: str, address: tuple[str, str]) -> BadItem:
    """A take-down needs only the id, the version, whom it is for, and what it says to do."""
    item = readable({"item": raw}, "item", Fields) or {}
    article = readable(item, "article", Fields) or {}
    decision = readable(article, "publisher_delivery", Fields) or {}
    id, version = readable(article, "id", wire.Id), readable(article, "version", wire.Count)
    if not id:
        return BadItem(cause=f"Item {place} of the page breaks the contract: {fault}.")
    addressed = tuple(readable(decision, name, str) for name in ("organization_id", "feed_id"))
    if id.startswith("pub_"):
        ours = bool(wire.MANAGED_ID.fullmatch(id)) and addressed == address
    else:
        ours = not decision or addressed == address

    state = readable(decision, "publication_state", str)
    verdict = Verdict.PRIVATE if state == "private" else None
    if state == "withdrawn" or readable(article, "status", str) == "retracted":
        verdict = Verdict.WITHDRAW
    removed = readable(item, "action", str) == "remove"
    take_down = None
    if ours and version and (verdict or removed):
        at = readable(article, "updated_at", wire.Moment)
        take_down = TakeDown(
            upstream_id=id,
            version=version,
            removed=removed,
            verdict=verdict,
            decided_at=at if at and at.year in wire.YEARS else timezone.now(),
            reference=readable(decision, "decision_id", wire.Id) or "",
            note=printable(readable(article, "correction_note", wire.Line) or "").strip(),
        )
    return BadItem(
        cause=f"Article {id} breaks the contract: {fault}.",
        upstream_id=id,
        version=version or 0,
        ours=ours,
        take_down=take_down,
    )

"""What the ContentFeed sends. A page is checked whole before any of it is used."""

import re
from datetime import datetime
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from ingest import http
from ingest.errors import UpstreamError

Id = Annotated[str, Meta(max_length=200, pattern=r"^[^\x00-\x1f\x7f]+\Z")]
Cursor = Annotated[str, Meta(max_length=8192, pattern=r"^[^\x00]+\Z")]
Line = Annotated[str, Meta(max_length=20_000)]
Count = Annotated[int, Meta(ge=1, le=2**63 - 1)]
Moment = Annotated[datetime, Meta(tz=True)]

MANAGED_ID = re.compile(r"pub_[0-9a-f]{32}")
REAL_LICENCE = "publisher-approved-text-v1"
REAL_ATTRIBUTION = "Match data: API-Tennis"
SYNTHETIC_LICENCE = "synthetic-demo-only"


class Named(Struct):
    id: Id
    name: Line


class EntityRefs(Struct):
    competition: Named | None
    athletes: Annotated[list[Named], Meta(max_length=200)]


class Rights(Struct):
    license_id: Id
    attribution_text: Line


class Source(Struct, forbid_unknown_fields=True):
    provider: Literal["api-tennis"]
    event_key: Annotated[str, Meta(max_length=200, pattern=r"^[0-9]+\Z")]
    revision: Count


class Delivery(Struct):
    schema_version: Annotated[int, Meta(ge=1, le=1)]
    organization_id: Id
    feed_id: Id
    manuscript_revision: Count
    text_hash: Id
    decision_id: Id
    distribution_decision_id: Id | None
    publication_decision_id: Id | None
    publication_state: Literal["private", "public", "withdrawn"]
    public_at: Moment | None


class Article(Struct, kw_only=True):
    id: Id
    version: Count
    event_id: Id
    sport: Id
    type: Id
    language: Annotated[str, Meta(max_length=35, pattern=r"^[A-Za-z0-9_-]*\Z")]
    status: Literal["published", "retracted"]
    title: Line
    summary: Line
    search_description: Line | None = None
    body_text: Annotated[str, Meta(max_length=1_000_000)]
    athlete_ids: list[Id]
    athlete_countries: list[Id]
    entity_refs: EntityRefs
    competition_id: Id | None
    event_country: Id | None = None
    published_at: Moment
    updated_at: Moment
    correction_note: Line | None = None
    synthetic: bool
    rights: Rights
    source: Source | None = None
    publisher_delivery: Delivery | None = None


class Item(Struct):
    action: Literal["upsert", "remove"]
    article: Article


class SnapshotPage(Struct):
    kind: Literal["snapshot"]
    snapshot_id: Id
    coverage_revision: Annotated[int, Meta(ge=0, le=2**63 - 1)]
    items: list[msgspec.Raw]
    has_more: bool
    next_snapshot_cursor: Cursor | None
    resume_cursor: Cursor | None

    def __post_init__(self) -> None:
        if (self.has_more, not self.has_more) != (
            bool(self.next_snapshot_cursor),
            bool(self.resume_cursor),
        ):
            raise ValueError("`has_more` disagrees with `next_snapshot_cursor` or `resume_cursor`")

    @property
    def next_cursor(self) -> str:
        return self.next_snapshot_cursor or self.resume_cursor or ""


class ChangesPage(Struct):
    items: list[msgspec.Raw]
    next_cursor: Cursor
    has_more: bool


def read_items(page: SnapshotPage | ChangesPage, organization: str, feed: str) -> list[Item]:
    items = []
    for place, raw in enumerate(page.items, 1):
        try:
            items.append(http.decode(bytes(raw), Item))
            if fault := _fault(items[-1].article, organization, feed):
                raise UpstreamError(f"The service's reply breaks its contract: {fault}.")
        except UpstreamError as error:
            raise error.reworded(f"{_name(raw, place)}: {error}") from None
    return items


def _name(raw: msgspec.Raw, place: int) -> str:
    class Identified(Struct):
        id: Id

    class Envelope(Struct):
        article: Identified

    try:
        return f"Article {http.decode(bytes(raw), Envelope).article.id}"
    except UpstreamError:
        return f"Item {place} of the page"


def _fault(article: Article, organization: str, feed: str) -> str:
    """The first of the contract's rules between fields that the article breaks."""
    delivery, rights = article.publisher_delivery, article.rights
    managed = article.id.startswith("pub_")
    if managed and not MANAGED_ID.fullmatch(article.id):
        return "`id` must be pub_ and 32 lower-case hexadecimal digits"
    if managed and not delivery:
        return "`publisher_delivery` is missing"
    if delivery and delivery.organization_id != organization:
        return "`publisher_delivery.organization_id` is not this connection's organization"
    if delivery and delivery.feed_id != feed:
        return "`publisher_delivery.feed_id` is not this connection's feed"
    if rights.license_id != (SYNTHETIC_LICENCE if article.synthetic else REAL_LICENCE):
        return "`rights.license_id` does not go with `synthetic`"
    if (rights.attribution_text == REAL_ATTRIBUTION) == article.synthetic:
        return "`rights.attribution_text` does not go with `synthetic`"
    if bool(article.source) == article.synthetic:
        return "`source` is required on a real article, and forbidden on a `synthetic` one"
    if not article.synthetic and not managed:
        return "a real article needs a managed `id` and its `publisher_delivery`"
    moments = {"updated_at": article.updated_at, "public_at": delivery and delivery.public_at}
    for field, moment in moments.items():
        if isinstance(moment, datetime) and not 1900 <= moment.year <= 9000:
            return f"`{field}` is outside the years 1900 to 9000"
    return ""

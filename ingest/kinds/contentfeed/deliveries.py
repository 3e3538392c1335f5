"""A feed's item in the newsroom's terms: words, and the publisher's verdict on them."""

import hashlib
import html
import re
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from editorial.manuscripts import slugs
from editorial.manuscripts.words import Tag, Words, printable
from editorial.vocabulary import Verdict
from ingest.kinds.contentfeed import wire

PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
# The manuscript and the decision hold these, so a copy's details need not.
WORDS = ("title", "summary", "search_description", "body_text", "correction_note")
# What we keep of a field that we do not use. Not every JSON value fits in a database.
PLAIN = msgspec.json.Decoder(wire.Id | wire.Count | list[wire.Id | None] | None)


class TakeDown(Struct, frozen=True, kw_only=True):
    """The part of an item that takes an article off the site. It has none of its words."""

    upstream_id: str
    version: int
    removed: bool  # From this feed.
    verdict: Verdict | None  # Withdrawn or private. None if the approval stands.
    decided_at: datetime
    reference: str
    note: str


class Delivery(Struct, frozen=True, kw_only=True):
    upstream_id: str
    version: int
    available: bool
    words: Words
    digest: str
    verdict: Verdict
    decided_at: datetime
    effective_at: datetime | None
    reference: str
    note: str
    fingerprint: str  # Over all that it says, but for the id of the feed that it came through.
    details: dict[str, Any]

    @property
    def take_down(self) -> TakeDown | None:
        verdict = None if self.verdict == Verdict.PUBLISH else self.verdict
        if self.available and not verdict:
            return None
        return TakeDown(
            upstream_id=self.upstream_id,
            version=self.version,
            removed=not self.available,
            verdict=verdict,
            decided_at=self.decided_at,
            reference=self.reference,
            note=self.note,
        )


def delivery(item: wire.Item) -> Delivery:
    article = item.article
    verdict, reference, effective_at = _verdict(article)
    fields = _fields(article)
    if decision := article.publisher_delivery:
        fields["publisher_delivery"] = _fields(decision)
        del fields["publisher_delivery"]["feed_id"]
    content = msgspec.to_builtins(fields)
    words = _words(article)
    return Delivery(
        upstream_id=article.id,
        version=article.version,
        available=item.action == "upsert",
        words=words,
        digest=words.digest,
        verdict=verdict,
        decided_at=article.updated_at.astimezone(UTC),
        effective_at=effective_at,
        reference=reference,
        note=printable(article.correction_note or "").strip(),
        fingerprint=hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest(),
        details={
            name: value
            for name, value in content.items()
            if name not in (*WORDS, "entity_refs", "rights")
        },
    )


def _fields(sent: Struct) -> dict[str, Any]:
    return {
        name: _plain(value) if isinstance(value, msgspec.Raw) else value
        for name, value in msgspec.structs.asdict(sent).items()
    }


def _plain(value: msgspec.Raw) -> object:
    try:
        return PLAIN.decode(value)
    except (msgspec.DecodeError, UnicodeError):
        return None


def _verdict(article: wire.Article) -> tuple[Verdict, str, datetime | None]:
    """With the publisher's id for the decision, and the time from which an approval holds."""
    decision = article.publisher_delivery
    reference = decision.decision_id if decision else ""
    if article.status == "retracted" or (decision and decision.publication_state == "withdrawn"):
        return Verdict.WITHDRAW, reference, None
    if (
        decision
        and wire.MANAGED_ID.fullmatch(article.id)
        and decision.publication_state == "public"
        and decision.publication_decision_id
        and decision.public_at
    ):
        return Verdict.PUBLISH, decision.publication_decision_id, decision.public_at.astimezone(UTC)
    return Verdict.PRIVATE, reference, None


def _words(article: wire.Article) -> Words:
    refs = article.entity_refs
    tags = [Tag("player", slugs.for_id(player.id), player.name) for player in refs.athletes]
    if refs.competition:
        tags.insert(0, Tag("competition", slugs.for_id(refs.competition.id), refs.competition.name))
    return Words(
        title=article.title,
        summary=article.summary,
        search_description=article.search_description or "",
        body=_paragraphs(article.body_text),
        attribution=article.rights.attribution_text,
        language=article.language.replace("_", "-"),
        ai_assisted=True,
        synthetic=article.synthetic,
        tags=tuple(tags),
    )


def _paragraphs(text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\v", "\n").replace("\f", "\n\n")
    escaped = html.escape(lines, quote=False)
    paragraphs = (part.strip().replace("\n", "<br>\n") for part in PARAGRAPH_BREAK.split(escaped))
    return "\n".join(f"<p>{paragraph}</p>" for paragraph in paragraphs if paragraph)

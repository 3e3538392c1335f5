"""RSS and Atom, with Atom's tombstones (RFC 6721)."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import ParseError
from xml.sax import SAXException

import feedparser
from defusedxml import DefusedXmlException, ElementTree

from editorial.errors import Refused
from ingest.kinds.wire.formats import fields
from ingest.kinds.wire.formats.fields import Fields, Found, Source
from ingest.kinds.wire.versions import LONGEST_RAW, Status, Unreadable, Version, hashed, short_id

TOMBSTONES = "http://purl.org/atompub/tombstones/1.0"
LONG_ENTITY = re.compile(r"<!ENTITY\s[^>]{120}")
END = re.compile(r"</(\w+:)?(rss|feed|RDF)\s*>")
NOTICES = {"withdrawn": "canceled", "unavailable": "withheld"}  # From another Imprimatur.


def read(body: bytes, source: Source, content_type: str = "") -> Found:
    bytewise = body.replace(b"\0", b"").decode("latin-1")  # Enough to find ASCII in any encoding.
    if LONG_ENTITY.search(bytewise):
        raise Refused("It declares long XML entities, which could expand without limit.")
    parsed = feedparser.parse(
        BytesIO(body),  # Given bytes, it would first try them as a file's name.
        response_headers={"content-type": content_type} if "charset" in content_type else {},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    if not parsed.get("version") and not parsed.entries:
        raise Refused("It is not RSS, Atom, JSON Feed, ninjs or NewsML-G2.")
    if isinstance(parsed.get("bozo_exception"), SAXException) and not END.search(bytewise):
        raise Refused("The feed is cut short.")
    noticed = set()
    for entry in reversed(parsed.entries):  # The oldest first.
        try:
            given = _fields(entry, parsed.feed)
        except Refused as refusal:
            yield Unreadable(entry.get("id", ""), str(refusal), _raw(entry))
            continue
        if given.status:
            noticed.add(short_id(given.id))
        yield from fields.checked(given, source, partial(_raw, entry))
    if TOMBSTONES in bytewise and "deleted-entry" in bytewise:
        yield from _tombstones(body, noticed)


def _fields(entry: Any, feed: Any) -> Fields:
    contents = sorted(entry.get("content", []), key=lambda each: "html" not in each.type)
    content = next((each for each in contents if _html(each).strip()), None)
    summary = entry.get("summary_detail")
    alternates = [each for each in entry.get("links", []) if each.get("rel") == "alternate"]
    link = entry.get("link", "") if alternates or "://" in entry.get("link", "") else ""
    title, dated = _text(entry.get("title_detail")), _time(entry)
    enclosure = fields.first(each.get("href", "") for each in entry.get("enclosures", []))
    said = title or _html(summary or content)
    names = (each.get("name", "") for each in entry.get("authors", []))
    rights = _text(entry.get("rights_detail") or feed.get("rights_detail"))
    agency = entry.get("source", {}).get("title") or _text(feed.get("title_detail"))
    notice = NOTICES.get(entry.get("imprimatur_notice"), "")
    given = Fields(
        id=entry.get("id") or link or enclosure or (said and hashed(said)),
        dated=dated,
        status=notice,
        credit=fields.credit(agency, rights),
        link=link,
        base=(content or summary or {}).get("base", ""),
        language=(content or summary or {}).get("language") or feed.get("language") or "",
        byline=", ".join(dict.fromkeys(filter(None, names))),
        categories=[each.label or each.term or "" for each in entry.get("tags", [])],
        source_type="AI-assisted" if entry.get("imprimatur_assisted") else "",
    )
    if not notice:
        given.title, given.body = title, _html(content)
        # With no `summary_detail`, a summary is a copy of the content or a media description.
        described = "" if content else fields.paragraphs(entry.get("summary", ""))
        given.summary = _html(summary) or described
    return given


def _html(detail: Any) -> str:
    if not detail:
        return ""
    if "html" in detail.type:
        return str(detail.value)
    return fields.paragraphs(detail.value) if detail.type.startswith("text") else ""


def _text(detail: Any) -> str:
    if not detail:
        return ""
    return fields.text_of(detail.value) if "html" in detail.type else str(detail.value)


def _time(entry: Any) -> datetime | None:
    """To the microsecond where it is given so, since a change may follow within the second."""
    for name in ("updated", "published"):
        if name in entry.keys():  # noqa: SIM118 - `in entry` takes one for the other.
            if exact := fields.moment(entry[name]):
                return exact
            with suppress(TypeError, ValueError):
                year, month, day, hour, minute, second = entry[f"{name}_parsed"][:6]
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    return None


def _raw(entry: Any) -> str:
    lines = (f"{name}: {value}" for name, value in entry.items() if isinstance(value, str))
    return "\n".join(lines)[:LONGEST_RAW]


def _tombstones(body: bytes, noticed: set[str]) -> Found:
    """Another Imprimatur sends a notice beside each, which says better what is meant."""
    try:
        root = ElementTree.fromstring(body.lstrip())
    except (ParseError, DefusedXmlException, ValueError, LookupError) as error:
        yield Unreadable("The feed's tombstones", f"The feed is not well-formed XML: {error}.")
        return
    for each in root.iterfind(f"{{{TOMBSTONES}}}deleted-entry"):
        if (id := short_id(each.get("ref", ""))) and id not in noticed:
            yield Version(id=id, dated=fields.moment(each.get("when", "")), status=Status.KILLED)

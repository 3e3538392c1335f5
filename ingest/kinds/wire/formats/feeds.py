"""RSS and Atom, with Atom's tombstones (RFC 6721)."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from html import unescape
from io import BytesIO
from typing import Any
from xml.sax import SAXException

import feedparser

from editorial.errors import Refused
from editorial.manuscripts import markup
from ingest.kinds.wire.formats import fields
from ingest.kinds.wire.formats.fields import Fields, Found, Source
from ingest.kinds.wire.versions import LONGEST_RAW, Status, Unreadable, Version, hashed, short_id

TOMBSTONES = "http://purl.org/atompub/tombstones/1.0"
DECLARATION = re.compile(r"<!ENTITY\s[^>]*")
MOST_EXPANSION = 4_000_000  # Characters that a feed's own entities may add to it.
NOT_MARKUP = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
ITEM = re.compile(r"<(?:\w+:)?(?:item|entry)[\s/>]")
ENTRY = re.compile(r"<entry[\s>].*?(?:</entry\s*>|\Z)", re.DOTALL)
TOMBSTONE = re.compile(r"<(?:[\w.-]+:)?deleted-entry(\s[^<>]*)>")
ATTRIBUTE = re.compile(r"""\s(\w+)\s*=\s*("[^"]*"|'[^']*')""")
# These describe a picture or a recording. feedparser would take them for the item's own text.
CAPTION = re.compile(rb"<(/?)(?:(media):description|(itunes):summary)(?:\s[^<>]*?)?(/?)>")
# It would take an item's picture's title for the item's, too.
IMAGE = re.compile(rb"<image>(?:(?!</?(?:image|item)>).)*+</image>", re.DOTALL)
BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?[\w.-]++;)", re.DOTALL)
END = re.compile(r"</(\w+:)?(rss|feed|RDF)\s*>")
# Hours ahead of UTC. feedparser knows only America's names, and takes any other for UTC, which
# would put versions out of order when the clocks go back.
ZONES: dict[str, float] = {"BST": 1, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
ZONES |= {"ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
NOTICES = {"withdrawn": "canceled", "unavailable": "withheld"}  # From another Imprimatur.


def read(body: bytes, source: Source, content_type: str = "") -> Found:
    bytewise = body.replace(b"\0", b"").decode("latin-1")  # Enough to find ASCII in any encoding.
    declared = DECLARATION.findall(re.split(r"<\w", bytewise, maxsplit=1)[0])
    nested = any(re.search("&[^#]", each) for each in declared)
    if nested or max(map(len, declared), default=0) * bytewise.count("&") > MOST_EXPANSION:
        raise Refused("It declares XML entities that could expand too far.")
    fields.require_few_enough(ITEM.findall(bytewise))
    parsed = _parsed(body, content_type)
    if not parsed.get("version") and not parsed.entries:
        raise Refused("It is not RSS, Atom, JSON Feed, ninjs or NewsML-G2.")
    if isinstance(parsed.get("bozo_exception"), SAXException) and not END.search(bytewise):
        raise Refused("The feed is cut short.")
    noticed = set()
    for entry in reversed(parsed.entries):  # The oldest first.
        try:
            given = _fields(entry, parsed.feed, is_atom=parsed.version.startswith("atom"))
        except Refused as refusal:
            yield Unreadable(entry.get("id", ""), str(refusal), _raw(entry))
            continue
        if given.status:
            noticed.add(short_id(given.id))
        yield from fields.checked(given, source, partial(_raw, entry))
    if TOMBSTONES in bytewise and "deleted-entry" in bytewise:
        yield from _tombstones(body.decode(parsed.encoding or "utf-8", "replace"), noticed)


def _parsed(body: bytes, content_type: str) -> Any:
    body = IMAGE.sub(b"", CAPTION.sub(rb"<\1\2\3:caption\4>", body))
    if b"\0" not in body and b"\x1b" not in body:  # In UTF-16 and ISO 2022, a byte is no sign.
        # feedparser would read "AT&T" as "AT&T;", in ids too.
        body = BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    return feedparser.parse(
        BytesIO(body),  # Given bytes, it would first try them as a file's name.
        response_headers={"content-type": content_type} if "charset" in content_type else {},
        resolve_relative_uris=False,
        sanitize_html=False,
    )


def _fields(entry: Any, feed: Any, *, is_atom: bool) -> Fields:
    contents = sorted(entry.get("content", []), key=lambda each: "html" not in each.type)
    content = next((each for each in contents if _html(each).strip()), None)
    summary = entry.get("summary_detail")
    alternates = [each for each in entry.get("links", []) if each.get("rel") == "alternate"]
    link = entry.get("link", "") if alternates or "://" in entry.get("link", "") else ""
    line = partial(_line, is_atom=is_atom)
    title, dated = line(entry.get("title_detail")), _time(entry)
    enclosure = fields.first(each.get("href", "") for each in entry.get("enclosures", []))
    said = title or _html(summary or content)
    rights = line(entry.get("rights_detail") or feed.get("rights_detail"))
    agency = entry.get("source", {}).get("title") or line(feed.get("title_detail"))
    notice = NOTICES.get(entry.get("imprimatur_notice"), "")
    given = Fields(
        id=entry.get("id") or link or enclosure or (said and hashed(said)),
        dated=dated,
        status=notice or ("withheld" if entry.get("app_draft") == "yes" else ""),
        embargo=entry.get("validity_start"),  # From dcterms:valid.
        credit=fields.credit(agency, rights),
        link=link,
        base=(content or summary or {}).get("base", ""),
        language=(content or summary or {}).get("language") or feed.get("language") or "",
        byline=_byline(entry, is_atom) or (_byline(feed, is_atom) if is_atom else ""),
        categories=[
            fields.line_of(each.label or each.term or "") for each in entry.get("tags", [])
        ],
        source_type="AI-assisted" if entry.get("imprimatur_assisted") else "",
    )
    if not notice:
        given.title, given.body = title, _html(content)
        # With no `summary_detail`, a summary is a copy of the content, or else plain text.
        described = fields.first(
            entry.get(name, "") for name in ("summary", "media_caption", "itunes_caption")
        )
        given.summary = _html(summary) or ("" if content else fields.as_html(described))
    return given


def _byline(entry: Any, is_atom: bool) -> str:
    """From RSS, feedparser can leave part of an email address in the name."""
    authors = entry.get("authors", [])
    sound = [each for each in authors if is_atom or "email" not in each]
    names = [each.get("name", "") for each in sound or authors]
    if len(authors) == 1 and "email" in authors[0]:
        words = (word for word in entry.get("author", "").split() if "@" not in word)
        names = [re.sub(r"^\((.*)\)$", r"\1", " ".join(words))]
    return ", ".join(dict.fromkeys(filter(None, map(fields.line_of, names))))


def _html(detail: Any) -> str:
    if not detail:
        return ""
    if "html" in detail.type:
        html = str(detail.value)
        if "</" in html or fields.MARKUP.search(html):
            return html
        # RSS calls every description HTML, and many are plain text.
        return fields.BLANK_LINE.sub("<p>", markup.with_literals_escaped(html))
    return fields.paragraphs(detail.value) if detail.type.startswith("text") else ""


def _line(detail: Any, *, is_atom: bool) -> str:
    """Only Atom says that a title is plain. For RSS, the type is feedparser's guess."""
    if not detail:
        return ""
    is_plain = is_atom and "html" not in detail.type
    return str(detail.value) if is_plain else fields.line_of(detail.value)


def _time(entry: Any) -> datetime | None:
    """To the microsecond where it is given so, since a change may follow within the second."""
    for name in ("updated", "published"):
        if name in entry.keys():  # noqa: SIM118 - `in entry` takes one for the other.
            if exact := fields.moment(entry[name]):
                return exact
            with suppress(TypeError, ValueError, OverflowError):
                year, month, day, hour, minute, second = entry[f"{name}_parsed"][:6]
                ahead = timedelta(hours=ZONES.get(entry[name].rpartition(" ")[2], 0))
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC) - ahead
    return None


def _raw(entry: Any) -> str:
    lines = (f"{name}: {value}" for name, value in entry.items() if isinstance(value, str))
    return "\n".join(lines)[:LONGEST_RAW]


def _tombstones(text: str, noticed: set[str]) -> Found:
    """Found by pattern, so that a kill counts even where an entry spoils the feed's XML.

    Another Imprimatur sends a notice beside each, which says better what is meant.
    """
    for tag in TOMBSTONE.findall(ENTRY.sub("", NOT_MARKUP.sub("", text))):
        given = {name: unescape(value[1:-1]) for name, value in ATTRIBUTE.findall(tag)}
        if (id := short_id(given.get("ref", ""))) and id not in noticed:
            yield Version(id=id, dated=fields.moment(given.get("when", "")), status=Status.KILLED)

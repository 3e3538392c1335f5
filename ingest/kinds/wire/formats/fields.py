"""What the formats share: their fields, made into safe words, times and statuses."""

import re
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from html import escape
from urllib.parse import urljoin

from django.utils.text import Truncator
from msgspec import Struct, structs

from editorial.errors import Refused
from editorial.manuscripts import links, markup
from editorial.manuscripts.words import FIELDS, Words, one_line, printable
from editorial.search.folding import plain_text
from ingest.kinds.wire.versions import LONGEST_RAW, Status, Unreadable, Version, short_id

Found = Iterator[Version | Unreadable]

MOST_ITEMS = 10_000  # In one document.
LONGEST_WRAPPED_LINE = 100
LAST_ZONE = timezone(timedelta(hours=-12))
STATUSES = {
    "": Status.USABLE,
    "usable": Status.USABLE,
    "withheld": Status.WITHHELD,
    "canceled": Status.KILLED,
    "cancelled": Status.KILLED,
}
# IPTC's digital source types for generative AI, and the categories that say the same.
AI = re.compile(
    r"trained ?algorithmic|composite ?synthetic|generative ai|^ai.(assist|generat)", re.I
)
LABEL = re.compile("ai.(assisted|generated)|sponsored|fiction", re.I)
MARKUP = re.compile(r"</(p|div|a|b|i|em|strong|h\d|section|ul|ol)>|<(p|br) ?/?>", re.IGNORECASE)
BLANK_LINE = re.compile(r"\n\s*\n")
LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{1,8}){0,3}")


class Source(Struct, frozen=True):
    """The wire that a document came from."""

    name: str  # The credit, if the document gives none.
    url: str = ""  # For relative links. It holds no key.


class Fields(Struct, kw_only=True):
    """An item as its format gives it. Only `summary` and `body` are HTML."""

    id: str
    number: str = ""
    dated: datetime | None = None
    status: str = ""
    embargo: str | None = None  # Empty for one with no end.
    title: str = ""
    summary: str = ""
    body: str = ""
    byline: str = ""
    credit: str = ""
    link: str = ""
    base: str = ""  # For relative links, if it is not the item's own link.
    language: str = ""
    categories: list[str] = []
    source_type: str = ""
    notes: list[str] = []


def checked(fields: Fields, source: Source, raw: Callable[[], str]) -> Found:
    """An item's status and embargo count even if its words cannot be read."""
    id = short_id(fields.id)
    if not id:
        yield Unreadable("", "It has no id.", raw()[:LONGEST_RAW])
        return
    notes = list(fields.notes)
    status = STATUSES.get(term_of(fields.status))
    if not status:
        status = Status.WITHHELD
        notes.append(f"Its status, “{fields.status}”, is unknown, so it counts as withheld.")
    embargo = moment(fields.embargo or "", LAST_ZONE)  # With no zone, it must not end early.
    if fields.embargo is not None and not embargo and status == Status.USABLE:
        status = Status.WITHHELD
        notes.append("Its embargo gives no clear end, so it counts as withheld.")
    sections = (name for name in map(one_line, fields.categories) if not LABEL.fullmatch(name))
    version = Version(
        id=id,
        number=one_line(fields.number)[:100],
        dated=fields.dated,
        status=status,
        embargo=embargo,
        section=next(filter(None, sections), "")[:80],
        notes="\n".join(filter(None, map(one_line, notes)))[:4000],
    )
    try:
        yield structs.replace(version, words=_words(fields, source))
    except Refused as refusal:
        yield version
        if status == Status.USABLE:
            yield Unreadable(id, str(refusal), raw()[:LONGEST_RAW])


def require_few_enough(items: Sized) -> None:
    if len(items) > MOST_ITEMS:
        raise Refused(f"It holds more than {MOST_ITEMS:,} items.")


def moment(text: str, zone: tzinfo = UTC) -> datetime | None:
    with suppress(ValueError, OverflowError):
        at = datetime.fromisoformat(text.strip().upper())
        at = at.replace(tzinfo=at.tzinfo or zone).astimezone(UTC)
        return min(at, datetime(9000, 1, 1, tzinfo=UTC))  # So that any zone can show it.
    return None


def paragraphs(text: str) -> str:
    """Plain text as HTML. Blank lines and indents part its paragraphs, or else each line does."""
    text = text.strip()
    parts = re.split(r"\n\s+", text) if has_indents(text) else BLANK_LINE.split(text)
    parts = parts if len(parts) > 1 else text.splitlines()
    return "".join(f"<p>{escape(part.strip())}</p>" for part in parts if part.strip())


def has_indents(text: str) -> bool:
    """Agencies wrap their lines as for a teleprinter, and indent each paragraph's first."""
    lines = text.strip().split("\n")
    is_wrapped = max(map(len, lines)) <= LONGEST_WRAPPED_LINE
    return is_wrapped and len({line[0].isspace() for line in lines[1:] if line.strip()}) == 2


def as_html(text: str) -> str:
    """For a text that does not say which it is."""
    return text if MARKUP.search(text) else paragraphs(text)


def rank_of(role: str, wanted: str = "main") -> int:
    """Lowest for the wanted role. No role comes next."""
    return 0 if term_of(role) == wanted else 2 if role else 1


def term_of(code: str) -> str:
    """A role or a status, without the scheme that it may be in."""
    return re.split("[:/]", code.strip().lower())[-1]


def text_of(html: str) -> str:
    return one_line(plain_text(markup.from_html(html))) if html else ""


def line_of(text: str) -> str:
    """For a title or a name that does not say whether it is HTML."""
    return text_of(markup.with_literals_escaped(text)) if "<" in text or "&" in text else text


def resolved(*addresses: str) -> str:
    """Each address against the one before it. Empty unless that gives a web address."""
    whole = ""
    for address in addresses:
        with suppress(ValueError):
            whole = urljoin(whole, printable(address).strip())
    is_web = whole.lower().startswith(("http://", "https://")) and len(whole) <= 2000
    return (links.address(whole, own_paths=False) or "") if is_web else ""


def first(texts: Iterable[str]) -> str:
    return next((text for text in texts if text.strip()), "")


def _words(fields: Fields, source: Source) -> Words:
    link = resolved(source.url, fields.link) if fields.link.strip() else ""
    base = resolved(source.url, fields.base) if fields.base else link or source.url
    title = one_line(fields.title)
    # The opening tag makes a paragraph of bare text, and is dropped if it stays empty.
    body = markup.from_html(f"<p>{fields.body}", title=title, base=base)
    summary = text_of(fields.summary) if body else ""
    body = body or markup.from_html(f"<p>{fields.summary}", title=title, base=base)
    opening = markup.opening(body)
    title = title or Truncator(summary or opening or one_line(plain_text(body))).chars(100)
    if not title:
        raise Refused("It has neither a headline nor any text.")
    language = fields.language.strip().replace("_", "-")
    return Words(
        title=_cut(title, FIELDS["title"].longest),
        summary=summary if 0 < len(summary) <= FIELDS["summary"].longest else opening,
        body=body,
        byline=_cut(one_line(fields.byline), FIELDS["byline"].longest),
        attribution=_cut(one_line(fields.credit) or source.name, 500),
        original_url=link,
        language=language if LANGUAGE.fullmatch(language) else "",
        ai_assisted=any(
            map(AI.search, [fields.source_type, *filter(LABEL.fullmatch, fields.categories)])
        ),
        sponsored="sponsored" in map(str.lower, fields.categories),
    )


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def credit(*names: str) -> str:
    """Such as an agency and its copyright notice, without one that another repeats."""
    given = list(dict.fromkeys(filter(None, map(one_line, names))))
    return " · ".join(a for a in given if not any(a in b and a != b for b in given))

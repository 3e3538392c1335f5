"""IPTC's ninjs, versions 1 to 3: one item, a list of them, or a package."""

import re
from contextlib import suppress
from functools import partial
from xml.etree.ElementTree import ParseError

from defusedxml import ElementTree

from ingest.kinds.wire.formats import fields, inline_xml
from ingest.kinds.wire.formats.fields import Fields, Found, Source
from ingest.kinds.wire.formats.json_values import Value
from ingest.kinds.wire.versions import Status

CREDIT = "creditline"  # The role of a description that describes nothing.
LISTS = ("items", "_items", "item")
FORMATS = ("html", "nitf|xml", "text|plain")  # The best first.


def read(document: Value, source: Source) -> Found:
    lists = [name for name in LISTS if name in document.members]
    items = document[lists[0]].each if lists and not _id(document) else document.each
    fields.require_few_enough(items)
    for item in items:
        parts = _stories_in(item)
        given = _fields(item)
        for part in parts:
            yield from fields.checked(_bound(_fields(part), given), source, part.raw)
        if given.body or not any(map(_body, parts)):
            yield from fields.checked(given, source, item.raw)


def _stories_in(item: Value) -> list[Value]:
    if fields.term_of(item["type"].text) != "composite":
        return []
    given = item["associations"]
    parts = [Value(each) for each in given.members.values()] or given.each
    stories = [part for part in parts if fields.term_of(part["type"].text) == "text"]
    # One with no text only points to a story, which outlives the package unless it says otherwise.
    return [story for story in stories if _body(story) or _severity(story["pubstatus"].text)]


def _bound(story: Fields, package: Fields) -> Fields:
    """What binds a package binds its stories, whatever they say themselves."""
    story.credit = story.credit or package.credit
    story.status = max(story.status, package.status, key=_severity)
    ends = [end for end in (story.embargo, package.embargo) if end is not None]
    story.embargo = max(ends, key=_lateness, default=None)
    return story


def _severity(status: str) -> int:
    known = fields.STATUSES.get(fields.term_of(status), Status.WITHHELD)
    return (Status.USABLE, Status.WITHHELD, Status.KILLED).index(known)


def _lateness(embargo: str) -> float:
    end = fields.moment(embargo, fields.LAST_ZONE)
    return end.timestamp() if end else float("inf")


def _id(item: Value) -> str:
    return item["uri"].text or item["guid"].text


def _fields(item: Value) -> Fields:
    embargo, kind = item["embargoeduntil"] or item["embargoed"], item["digitalsourcetype"]
    headline = fields.text_of(_texts(item, "headline", "headlines", prefer="main"))
    subjects = (item["subjects"] or item["subject"]).each
    lines = (e["value"].text for e in item["descriptions"].each if e["role"].text == CREDIT)
    holder = item["copyrightholder"].text or fields.first(lines) or item["source"].text
    return Fields(
        id=_id(item),
        number=item["version"].text,
        dated=fields.moment(item["versioncreated"].text),
        status=item["pubstatus"].text,
        embargo=embargo.text if embargo else None,
        title=item["headline"].text or headline or item["title"].text,
        summary=_texts(item, "description", "descriptions", prefer="summary"),
        body=_body(item),
        byline=item["by"].text or item["byline"].text,
        credit=fields.credit(holder, item["copyrightnotice"].text),
        link=fields.resolved(_id(item)),
        language=item["language"].text,
        categories=[each["name"].text for each in subjects],
        source_type=" ".join([kind.text, *(kind[n].text for n in ("uri", "literal", "name"))]),
        notes=[each.text for name in ("ednote", "usageterms") for each in item[name].each],
    )


def _body(item: Value) -> str:
    return _texts(item, "body", "bodies", prefer="main")


def _texts(item: Value, one: str, many: str, prefer: str) -> str:
    """The best as HTML. Version 1 has a member for each, as `body_html`; the others, a list."""
    found = [(e["role"].text, e["contenttype"].text, e["value"].text) for e in item[many].each]
    found += [("", name, item[name].text) for name in item.members if name.startswith(f"{one}_")]
    ranked = sorted((each for each in found if each[0] != CREDIT), key=partial(_rank, prefer))
    return fields.first(
        _as_html(kind or role, text, is_typed=bool(kind)) for role, kind, text in ranked
    )


def _rank(prefer: str, given: tuple[str, str, str]) -> tuple[int, int]:
    role, kind, _ = given
    is_only_a_format = _format(role) < len(FORMATS)
    return fields.rank_of("" if is_only_a_format else role, prefer), _format(kind or role)


def _format(name: str) -> int:
    named = (place for place, each in enumerate(FORMATS) if re.search(each, name.lower()))
    return next(named, len(FORMATS))


def _as_html(format: str, text: str, *, is_typed: bool) -> str:
    if "<body.content" in text:
        with suppress(ParseError, ValueError):
            return inline_xml.html(ElementTree.fromstring(text))
    if re.search("html|nitf|xml", format.lower()):
        return text
    return fields.paragraphs(text) if is_typed else fields.as_html(text)

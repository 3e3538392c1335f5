"""IPTC's NewsML-G2: a news item, or a message of several, with text as XHTML, NITF or plain."""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from html import unescape
from xml.etree.ElementTree import Element, tostring

from editorial.manuscripts.words import one_line
from ingest.kinds.wire.formats import fields, inline_xml
from ingest.kinds.wire.formats.fields import Fields, Found, Source

NAMESPACE = "http://iptc.org/std/nar/2006-10-01/"
XML = "{http://www.w3.org/XML/1998/namespace}"
PARAGRAPH = re.compile(r"<p>([^<]*+)</p>")
LOGIN = re.compile(r"[a-z]+[._][a-z]+")  # As a creator's name, it is not meant as a byline.
NOT_SECTIONS = {"geoarea", "poi", "person", "organisation"}  # Types of subject.
ORIGINALS = ("irel:alternate", "irel:altRep", "alternate", "canonical")


def read(root: Element, source: Source) -> Found:
    fields.require_few_enough(items := list(root.iter(f"{{{NAMESPACE}}}newsItem")))
    for item in items:
        yield from fields.checked(_fields(item), source, partial(_raw, item))


def _raw(item: Element) -> str:
    return tostring(item, encoding="unicode")


def _fields(item: Element) -> Fields:
    def every(path: str) -> list[Element]:
        return item.findall("/".join(step and f"{{*}}{step}" for step in path.split("/")))

    def text(*paths: str) -> str:
        return fields.first(inline_xml.text(e) for path in paths for e in every(path))

    def code(path: str) -> str:
        return fields.first(
            e.get("qcode") or e.get("uri") or e.get("literal", "") for e in every(path)
        )

    inline = "contentSet/inlineXML/"
    agency = text("itemMeta/provider/name") or code("itemMeta/provider").rpartition(":")[2]
    holder = text("contentMeta/creditline", "rightsInfo/copyrightHolder/name")
    links = {each.get("rel"): each.get("href", "") for each in every("itemMeta/link")}
    creators = (inline_xml.text(each).strip() for each in every("contentMeta/creator/name"))
    creator = ", ".join(name for name in creators if name and not LOGIN.fullmatch(name))
    tags = (each.get("tag", "") for each in every("contentMeta/language"))
    headlines = sorted(every("contentMeta/headline"), key=_rank)
    headline = fields.first(map(inline_xml.text, headlines))
    body = _parted(_body(every("contentSet/inlineXML"), every("contentSet/inlineData")))
    summary = _summary(every("contentMeta/description"), has_body=bool(body))
    subjects = sorted(
        every("contentMeta/subject"),
        key=lambda each: fields.term_of(each.get("type", "")) in NOT_SECTIONS,
    )
    notes = every("itemMeta/edNote") + every("rightsInfo/usageTerms")
    notes += [each for each in every("contentMeta/description") if _role(each) == "note"]
    notes += [note for each in every("contentSet") for note in inline_xml.notes(each)]
    return Fields(
        id=item.get("guid", ""),
        number=item.get("version", "1"),
        dated=fields.moment(text("itemMeta/versionCreated")),
        status=code("itemMeta/pubStatus"),
        embargo=text("itemMeta/embargoed") if every("itemMeta/embargoed") else None,
        title=headline or text(f"{inline}/hl1", "itemMeta/title", f"{inline}/title"),
        summary=fields.paragraphs(one_line(summary or text(f"{inline}/abstract"))),
        body=body,
        byline=text("contentMeta/by") or creator or text(f"{inline}/byline"),
        credit=fields.credit(agency, holder, text("rightsInfo/copyrightNotice")),
        link=fields.first(fields.resolved(links.get(rel, "")) for rel in ORIGINALS)
        or fields.resolved(item.get("guid", "")),
        base=item.get(f"{XML}base", ""),
        language=fields.first(tags) or item.get(f"{XML}lang", ""),
        categories=[fields.first(each.findtext("{*}name", "") for each in subjects)],
        source_type=code("contentMeta/digitalSourceType"),
        notes=list(map(inline_xml.text, notes)),
    )


def _rank(headline: Element) -> tuple[int, str]:
    """A kicker or a subheading may stand before the main one."""
    return fields.rank_of(_role(headline)), headline.get("rank", "9" * 9).zfill(9)


def _role(element: Element) -> str:
    return fields.term_of(element.get("role") or element.get("roleuri", ""))


def _summary(descriptions: list[Element], *, has_body: bool) -> str:
    """A caption says what a picture shows, but of a story it may be only the agency's slug."""
    unwanted = ("note", "caption") if has_body else ("note",)
    usable = [each for each in descriptions if _role(each) not in unwanted]
    usable.sort(key=lambda each: fields.rank_of(_role(each), "summary"))
    return fields.first(map(inline_xml.text, usable))


def _body(marked_up: Iterable[Element], plain: Iterable[Element]) -> str:
    for each in marked_up:
        if any(text.strip() for text in each.itertext()):
            return inline_xml.html(each) if len(each) else fields.as_html(each.text or "")
    for each in plain:
        text, kind = each.text or "", each.get("contenttype", "text/plain")
        if "base64" in each.get("encoding", ""):
            with suppress(ValueError):
                text = base64.b64decode(text).decode()
        if "html" in kind or kind.startswith("text/"):
            return text if "html" in kind else fields.as_html(text)
    return ""


def _parted(html: str) -> str:
    """Some agencies put a whole story in one paragraph, as it was laid out for a teleprinter."""
    only = PARAGRAPH.search(html) if html.count("</p>") == 1 else None
    if not (only and fields.has_indents(only[1])):
        return html
    return html.replace(only[0], fields.paragraphs(unescape(only[1])))

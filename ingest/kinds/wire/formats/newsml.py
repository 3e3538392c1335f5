"""IPTC's NewsML-G2: a news item, or a message of several, with text as XHTML, NITF or plain."""

import base64
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from html import escape
from xml.etree.ElementTree import Element, tostring

from editorial.manuscripts.words import one_line
from ingest.kinds.wire.formats import fields
from ingest.kinds.wire.formats.fields import Fields, Found, Source

NAMESPACE = "http://iptc.org/std/nar/2006-10-01/"
XML = "{http://www.w3.org/XML/1998/namespace}"
AS_HTML = {"hl1": "h2", "hl2": "h2", "block": "div", "bq": "blockquote", "note": "div"}
NOT_TEXT = {"head", "body.head", "media"}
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
        return fields.first("".join(e.itertext()) for path in paths for e in every(path))

    def code(path: str) -> str:
        return fields.first(
            e.get("qcode") or e.get("uri") or e.get("literal", "") for e in every(path)
        )

    inline = "contentSet/inlineXML/"
    agency = text("itemMeta/provider/name") or code("itemMeta/provider").rpartition(":")[2]
    holder = text("contentMeta/creditline", "rightsInfo/copyrightHolder/name")
    links = {each.get("rel"): each.get("href", "") for each in every("itemMeta/link")}
    creators = ("".join(each.itertext()) for each in every("contentMeta/creator/name"))
    tags = (each.get("tag", "") for each in every("contentMeta/language"))
    headlines = sorted(every("contentMeta/headline"), key=_rank)
    headline = fields.first("".join(each.itertext()) for each in headlines)
    return Fields(
        id=item.get("guid", ""),
        number=item.get("version", "1"),
        dated=fields.moment(text("itemMeta/versionCreated")),
        status=code("itemMeta/pubStatus"),
        embargo=text("itemMeta/embargoed") if every("itemMeta/embargoed") else None,
        title=headline or text(f"{inline}/hl1", "itemMeta/title", f"{inline}/title"),
        summary=fields.paragraphs(one_line(text("contentMeta/description", f"{inline}/abstract"))),
        body=_body(every("contentSet/inlineXML"), every("contentSet/inlineData")),
        byline=text("contentMeta/by") or ", ".join(creators) or text(f"{inline}/byline"),
        credit=fields.credit(agency, holder, text("rightsInfo/copyrightNotice")),
        link=fields.first(fields.resolved(links.get(rel, "")) for rel in ORIGINALS)
        or fields.resolved(item.get("guid", "")),
        base=item.get(f"{XML}base", ""),
        language=fields.first(tags) or item.get(f"{XML}lang", ""),
        categories=[text("contentMeta/subject/name")],
        source_type=code("contentMeta/digitalSourceType"),
        notes=[
            "".join(e.itertext()) for e in every("itemMeta/edNote") + every("rightsInfo/usageTerms")
        ],
    )


def _rank(headline: Element) -> tuple[int, str]:
    """A kicker or a subheading may stand before the main one."""
    role = headline.get("role") or headline.get("roleuri", "")
    return fields.rank_of(role), headline.get("rank", "9" * 9).zfill(9)


def _body(marked_up: Iterable[Element], plain: Iterable[Element]) -> str:
    for each in marked_up:
        if any(text.strip() for text in each.itertext()):
            return _html(each)
    for each in plain:
        text, kind = each.text or "", each.get("contenttype", "text/plain")
        if "base64" in each.get("encoding", ""):
            with suppress(ValueError):
                text = base64.b64decode(text).decode()
        if "html" in kind or kind.startswith("text/"):
            return text if "html" in kind else fields.paragraphs(text)
    return ""


def _html(element: Element) -> str:
    """Not yet safe: the sanitiser drops the tags that HTML lacks, and keeps their text."""
    name = element.tag.rpartition("}")[2]
    if name in NOT_TEXT:
        return ""
    name = AS_HTML.get(name, name)
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in element.items())
    inner = "".join(_html(child) + escape(child.tail or "") for child in element)
    return f"<{name}{attributes}>{escape(element.text or '')}{inner}" + f"</{name}>" * (
        name != "br"
    )

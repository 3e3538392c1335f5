"""IPTC's ninjs, versions 1 to 3: one item, a list of them, or a package."""

import re

from ingest.kinds.wire.formats import fields
from ingest.kinds.wire.formats.fields import Fields, Found, Source
from ingest.kinds.wire.formats.json_values import Value

CREDIT = "creditline"  # The role of a description that describes nothing.


def read(document: Value, source: Source) -> Found:
    lists = [name for name in ("items", "_items") if name in document.members]
    items = document[lists[0]].each if lists and not _id(document) else document.each
    fields.require_few_enough(items)
    for item in items:
        parts = _stories_in(item)
        given = _fields(item)
        for part in parts:  # What binds a package binds its stories.
            story = _fields(part)
            story.credit, story.status = story.credit or given.credit, story.status or given.status
            story.embargo = story.embargo or given.embargo
            yield from fields.checked(story, source, part.raw)
        if given.body or not parts:
            yield from fields.checked(given, source, item.raw)


def _stories_in(item: Value) -> list[Value]:
    if item["type"].text != "composite":
        return []
    given = item["associations"]
    parts = [Value(each) for each in given.members.values()] or given.each
    return [part for part in parts if part["type"].text == "text" and _body(part)]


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
        notes=[item["ednote"].text, item["usageterms"].text],
    )


def _body(item: Value) -> str:
    return _texts(item, "body", "bodies", prefer="main")


def _texts(item: Value, one: str, many: str, prefer: str) -> str:
    """The best as HTML. Version 1 has a member for each, as `body_html`; the others, a list."""
    found = [(e["role"].text, e["contenttype"].text, e["value"].text) for e in item[many].each]
    found += [("", name, item[name].text) for name in item.members if name.startswith(f"{one}_")]

    def is_html(role: str, kind: str, text: str) -> bool:
        named = re.search("html|nitf|xml", (kind or role).lower())
        return bool(named or (not kind and fields.MARKUP.search(text)))

    found = [each for each in found if each[0] != CREDIT]
    # A body's role may be only its format.
    roles = {e[0]: "" if re.search("html|nitf|xml", e[0].lower()) else e[0] for e in found}
    ranked = sorted(found, key=lambda e: (fields.rank_of(roles[e[0]], prefer), not is_html(*e)))
    return fields.first(e[2] if is_html(*e) else fields.paragraphs(e[2]) for e in ranked)

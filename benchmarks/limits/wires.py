"""What a wire sends, at an address or in a folder, through `sync`."""

import json

from benchmarks.limits.capped_portal import MB, Attempt, Limit, prose
from benchmarks.limits.services import crowd, nest

RSS = '<rss version="2.0"><channel>{}</channel></rss>'
ITEM = "<item><guid>{}</guid><title>Quay news</title><description>{}</description></item>"
NEWSML = (
    '<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="a">'
    "<contentMeta><headline>Quay news</headline></contentMeta>{}</newsItem>"
)


def sync(portal, url):
    """Accepted, it has items and none is unreadable."""
    name = f"wire-{next(portal.numbers)}"
    portal.node.run("connect", "wire", name, "--url", url)
    result = portal.node.run("sync", name, status=None)
    tab = portal.get(f"/desk/wire/?source={name}").said
    accepted = " new" in result.stdout and "unreadable" not in result.stdout
    return Attempt(accepted and not result.returncode, result.stdout + result.stderr + tab)


def served(portal, document):
    portal.agency.document = document.encode()
    return sync(portal, portal.agency.url)


def dropped(portal, document):
    (folder := portal.folder / f"drop-{next(portal.numbers)}").mkdir()
    (folder / "item.xml").write_text(document)
    return sync(portal, folder.as_uri())


def feed(size):
    items = "".join(ITEM.format(number, prose(8000)) for number in range(2000))
    return RSS.format(items).ljust(size)


def items(portal, number):
    return served(portal, RSS.format("".join(ITEM.format(each, "") for each in range(number))))


def tags(portal, number):
    return dropped(portal, NEWSML.format("<x/>" * (number - NEWSML.count("<"))))


def ninjs(portal, more="0", **fields):
    item = json.dumps({"uri": "a", **fields})
    return served(portal, f'{item[:-1]}, "title": "Quay news", "new": {more}}}')


def entities(portal, expansion):
    declaration = '<!ENTITY a "'.ljust(99, "x") + '"'
    uses = "".join(ITEM.format(each, "&a;" * 100) for each in range(expansion // 10_000))
    return served(portal, f"<!DOCTYPE rss [\n{declaration}>\n]>{RSS.format(uses)}")


LIMITS = [
    Limit("Wire reply, bytes", 16 * MB, lambda p, n: served(p, feed(n)), "larger than 16 MB"),
    Limit("Wire file, bytes", 16 * MB, lambda p, n: dropped(p, feed(n)), "larger than 16 MB"),
    Limit("Wire document, items", 10_000, items, "more than 10,000 items"),
    Limit("Wire document, tags", 500_000, tags, "more than 500,000 tags"),
    Limit(
        "Wire document, values",
        2_000_000,
        lambda p, n: ninjs(p, crowd(n - 3).decode()),
        "more than 2,000,000 values",
    ),
    Limit(
        "Wire document, nesting",
        500,
        lambda p, n: ninjs(p, "[" * n + "]" * n),
        "nested too deeply",
        past=100_000,
    ),
    Limit("Wire document, entities", 4_000_000, entities, "expand too far", past=4_010_000),
    Limit(
        "Wire item, HTML",
        999_990,
        lambda p, n: ninjs(p, body_html=prose(n)),
        "1,000,000 ch",
        past=1_000_001,
    ),
    Limit("Wire item, nesting", 200, lambda p, n: ninjs(p, body_html=nest(n)), "than 200 deep"),
]

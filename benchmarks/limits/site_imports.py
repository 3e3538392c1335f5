"""Exports of other systems through `import_site`, and files of redirects over HTTP."""

import json

from benchmarks.limits.capped_portal import MB, Attempt, Limit, prose
from tests.ingest.imports import exports

SLACK = MB // 2  # A post is measured as it is read, a piece at a time.


def run(portal, export, size=None):
    with (path := portal.folder / "export").open("wb") as file:
        file.write(export)
        file.truncate(size)
    return portal.command("import_site", path, "--editor", "editor")


def wordpress(portal, content="It is open.", **fields):
    return run(portal, exports.wordpress(exports.item(next(portal.numbers), content, **fields)))


def ghost(portal, html="<p>It is open.</p>", **fields):
    return run(portal, exports.ghost(exports.ghost_post(next(portal.numbers), html, **fields)))


def size(portal, bytes):
    """A sparse file of zeros. At the limit it is read, and found to be no export."""
    said = run(portal, b"?", bytes).said
    return Attempt("neither a WordPress export" in said, said)


def nested_xml(portal, depth):
    inside = depth - 3  # rss, channel and item.
    return wordpress(portal, extra="<x>" * inside + "</x>" * inside)


def nested_json(portal, depth):
    inside = depth - 6  # As far as a post.
    return ghost(portal, new=json.loads("[" * inside + "]" * inside))


def redirects(portal, number):
    lines = "".join(f"/old/{each},https://elsewhere.example/{each}\n" for each in range(number))
    said = portal.post("/dashboard/redirects/import/", {"file": ("old.csv", lines)}).said
    last = portal.editor.client.get(f"/old/{number - 1}")
    return Attempt("elsewhere.example" in last.headers.get("Location", ""), said)


def long_post(name, post):
    def attempt(portal, length):
        return post(portal, prose(length))

    return Limit(name, 16 * MB - SLACK, attempt, "larger than 16 MB", past=16 * MB + SLACK)


LIMITS = [
    Limit("Export, bytes", 4096 * MB, size, "larger than 4 GB"),
    long_post("Export, a WordPress post", wordpress),
    long_post("Export, a Ghost post", ghost),
    Limit("Export, XML nesting", 50, nested_xml, "more than 50 deep"),
    Limit("Export, JSON nesting", 50, nested_json, "more than 50 deep"),
    Limit("Redirects in a file", 100_000, redirects, "more than 100,000"),
]

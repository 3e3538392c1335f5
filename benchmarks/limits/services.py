"""What the services send, through `sync`."""

import gzip
import json
from dataclasses import replace
from functools import partial

from benchmarks.limits.capped_portal import MB, Attempt, Limit, prose
from ingest.kinds.contentfeed.sandbox.schema import EntityRefs, Named

NO_ONE = {"competition": None, "athletes": []}


def rewritten(portal, body, **headers):
    """One page of changes, with its body passed through a function."""
    portal.feed.rewrite = lambda reply: replace(reply, body=body(reply.body), headers=headers)
    return portal.command("sync", "wire")


def reply(portal, size):
    return rewritten(portal, lambda body: body.ljust(size))


def zipped_reply(portal, size):
    def zipped(body):
        return gzip.compress(body.ljust(size), 1)

    return rewritten(portal, zipped, **{"Content-Encoding": "gzip"})


def nested_reply(portal, depth):
    deep = b'{"new":' + b"[" * depth + b"]" * depth + b","
    return rewritten(portal, lambda body: deep + body[1:])


def cursor(portal, length):
    def padded(body):
        page = json.loads(body)
        return json.dumps(page | {"next_cursor": page["next_cursor"].ljust(length, "~")}).encode()

    return rewritten(portal, padded)


def article(portal, **fields):
    """Accepted, it must also be served."""
    story = portal.feed.newsroom.publish(**fields)
    outcome = portal.command("sync", "wire")
    if not outcome.accepted:
        mended = dict.fromkeys(fields, "Mended") | {"entity_refs": NO_ONE}
        portal.feed.spoil(story.id, **mended)  # Or the feed would stay stuck on it.
        return outcome
    return portal.get(f"/articles/{portal.editor.key_of(story.id)}/")


def text(field, portal, length):
    return article(portal, **{field: prose(length)})


def players(portal, number):
    named = tuple(Named(f"player_{each}", f"Player {each}") for each in range(number))
    return article(portal, entity_refs=EntityRefs(Named("open", "The Open"), named))


def competition_id(portal, length):
    return article(portal, entity_refs=EntityRefs(Named("c" * length, "The Open"), ()))


def pull(portal, token, *options):
    name = f"token-{next(portal.numbers)}"
    portal.node.run("connect", "tokens", name, "--url", portal.tokens.url, *options, input=token)
    return portal.command("sync", name)


def item(portal, *, id="", title="Grips", html="<p>Dry them.</p>", markdown="Dry them."):
    token, id = portal.tokens.issue(), id or f"item-{next(portal.numbers)}"
    offered = portal.tokens.offer(title, token=token, id=id)
    offered.fields["rendered"] = {"html": html, "markdown": markdown}
    said = pull(portal, token).said
    return Attempt(bool(portal.editor.key_of(id)), said + portal.get("/desk/").said)


def batch(portal, number):
    token = portal.tokens.issue()
    fields = portal.tokens.offer("Grips", token=token).fields
    portal.tokens.fail(200, {"items": [fields | {"id": str(each)} for each in range(number)]})
    return pull(portal, token, "--batch")


def crowded_reply(portal, values):
    """Empty lists take the most memory for their size."""
    portal.tokens.fail(200, b'{"available":false,"new":' + crowd(values - 2) + b"}")
    return pull(portal, portal.tokens.issue())


def crowd(values):
    """JSON with this many commas and opening brackets."""
    return b"[" + b"[]," * ((values - 1) // 2) + b"0," * ((values - 1) % 2) + b"0]"


def secret(portal, length):
    options = ["--url", portal.tokens.url]
    return portal.command("connect", "tokens", "long", *options, input="s" * length)


def nest(depth):
    return "<blockquote>" * depth + "Deep" + "</blockquote>" * depth


LIMITS = [
    Limit("Reply, bytes", 32 * MB, reply, "larger than 32 MB"),
    Limit("Reply once unzipped, bytes", 32 * MB, zipped_reply, "larger than 32 MB"),
    Limit("Reply, values", 2_000_000, crowded_reply, "more than 2,000,000 values"),
    Limit("Reply, nesting", 500, nested_reply, "nested too deeply", past=100_000),
    Limit("Feed cursor", 8192, cursor, "8,192 characters"),
    Limit("Feed article, text", 1_000_000, partial(text, "body_text"), "1,000,000 characters"),
    Limit("Feed article, title", 20_000, partial(text, "title"), "20,000 characters"),
    Limit("Feed article, summary", 20_000, partial(text, "summary"), "20,000 characters"),
    Limit("Feed article, an id", 200, competition_id, "200 characters"),
    Limit("Feed article, players", 200, players, "200 at most"),
    Limit("Token item, HTML", 10**6, lambda b, n: item(b, html=prose(n)), "1,000,000 characters"),
    Limit("Token item, nesting", 200, lambda b, n: item(b, html=nest(n)), "more than 200 deep"),
    Limit("Token item, Markdown", 200_000, lambda b, n: item(b, markdown=prose(n)), "200,000 char"),
    Limit("Token item, title", 300, lambda b, n: item(b, title=prose(n)), "longer than 300"),
    Limit("Token item, id", 200, lambda b, n: item(b, id="i" * n), "no id"),
    Limit("Token items in a reply", 1000, batch, "more than 1,000 items"),
    Limit("Secret", 4096, secret, "4,096 characters"),
]

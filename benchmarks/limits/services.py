"""What the services send, through `sync`."""

import gzip
import json
from dataclasses import replace
from functools import partial

from benchmarks.limits.bench import MB, Limit, Outcome, prose
from ingest.kinds.contentfeed.sandbox.wire import EntityRefs, Named

NO_ONE = {"competition": None, "athletes": []}


def rewritten(bench, body, **headers):
    """One page of changes, with its body passed through a function."""
    bench.feed.rewrite = lambda reply: replace(reply, body=body(reply.body), headers=headers)
    return bench.command("sync", "wire")


def reply(bench, size):
    return rewritten(bench, lambda body: body.ljust(size))


def zipped_reply(bench, size):
    def zipped(body):
        return gzip.compress(body.ljust(size), 1)

    return rewritten(bench, zipped, **{"Content-Encoding": "gzip"})


def nested_reply(bench, depth):
    deep = b'{"new":' + b"[" * depth + b"]" * depth + b","
    return rewritten(bench, lambda body: deep + body[1:])


def cursor(bench, length):
    def padded(body):
        page = json.loads(body)
        return json.dumps(page | {"next_cursor": page["next_cursor"].ljust(length, "~")}).encode()

    return rewritten(bench, padded)


def article(bench, **fields):
    """Accepted, it must also be served."""
    story = bench.feed.newsroom.publish(**fields)
    outcome = bench.command("sync", "wire")
    if not outcome.accepted:
        mended = dict.fromkeys(fields, "Mended") | {"entity_refs": NO_ONE}
        bench.feed.spoil(story.id, **mended)  # Or the feed would stay stuck on it.
        return outcome
    return bench.get(f"/articles/{bench.editor.key_of(story.id)}/")


def text(field, bench, length):
    return article(bench, **{field: prose(length)})


def players(bench, number):
    named = tuple(Named(f"player_{each}", f"Player {each}") for each in range(number))
    return article(bench, entity_refs=EntityRefs(Named("open", "The Open"), named))


def competition_id(bench, length):
    return article(bench, entity_refs=EntityRefs(Named("c" * length, "The Open"), ()))


def pull(bench, token, *options):
    name = f"token-{next(bench.numbers)}"
    bench.node.run("connect", "tokens", name, "--url", bench.tokens.url, *options, input=token)
    return bench.command("sync", name)


def item(bench, *, id="", title="Grips", html="<p>Dry them.</p>", markdown="Dry them."):
    token, id = bench.tokens.issue(), id or f"item-{next(bench.numbers)}"
    offered = bench.tokens.offer(title, token=token, id=id)
    offered.fields["rendered"] = {"html": html, "markdown": markdown}
    said = pull(bench, token).said
    return Outcome(bool(bench.editor.key_of(id)), said + bench.get("/desk/").said)


def batch(bench, number):
    token = bench.tokens.issue()
    fields = bench.tokens.offer("Grips", token=token).fields
    bench.tokens.fail(200, {"items": [fields | {"id": str(each)} for each in range(number)]})
    return pull(bench, token, "--batch")


def crowded_reply(bench, values):
    """Empty lists take the most memory for their size."""
    bench.tokens.fail(200, b'{"available":false,"new":' + crowd(values - 2) + b"}")
    return pull(bench, bench.tokens.issue())


def crowd(values):
    """JSON with this many commas and opening brackets."""
    return b"[" + b"[]," * ((values - 1) // 2) + b"0," * ((values - 1) % 2) + b"0]"


def secret(bench, length):
    options = ["--url", bench.tokens.url]
    return bench.command("connect", "tokens", "long", *options, input="s" * length)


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

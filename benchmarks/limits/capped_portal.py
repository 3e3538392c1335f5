"""A portal under a cap on memory, with its services and an editor who is signed in."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path
from random import Random
from typing import NamedTuple

from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.kinds.sources.sandbox.service import Sources
from ingest.kinds.tokens.sandbox.service import Tokens
from ingest.kinds.wire.sandbox import Agency
from tests.equipment import own_postgres
from tests.faults.ledger import Ledger
from tests.faults.people import Editor, create_editor
from tests.processes import CHECKOUT, KEY, Node

MB = 2**20
MEMORY_CAP = 1024 * MB  # For each process. Past it, an allocation fails.
ARTICLES = 10_000  # Enough to fill the deepest page.


class Attempt(NamedTuple):
    accepted: bool
    said: str


class Limit(NamedTuple):
    name: str
    value: int
    attempt: Callable[["CappedPortal", int], Attempt]
    refusal: str  # Words of the message for input past it.
    past: int = 0  # If not the value and one.


class RewritableFeed(FeedService):
    """Its next reply can be rewritten, and its cursors padded with tildes."""

    rewrite = None

    def handle(self, request):
        query = {name: [each.rstrip("~") for each in all] for name, all in request.query.items()}
        reply = super().handle(replace(request, query=query))
        rewrite, self.rewrite = self.rewrite, None
        return rewrite(reply) if rewrite else reply


class CappedPortal(ExitStack):
    def set_up(self, *, postgresql):
        enter, self.numbers = self.enter_context, count(1)
        self.folder = Path(enter(tempfile.TemporaryDirectory()))
        capped = ("prlimit", f"--data={MEMORY_CAP}", *CHECKOUT)
        self.node = node = Node(self.folder, capped, PORTAL_SECRET_KEY=KEY)
        if postgresql:
            node.settings["DATABASE_URL"] = enter(own_postgres())
        self.feed, self.tokens, sources = enter(RewritableFeed()), enter(Tokens()), enter(Sources())
        self.agency = enter(Agency())
        for _ in range(ARTICLES):
            self.feed.newsroom.publish(body_text="Play went on.")
        node.follow(self.feed)
        node.run("sync", "wire")
        sources.feed("events", "whats-on")
        where = ["--url", sources.url, "--feed-type", "events", "--feed", "whats-on"]
        node.run("connect", "sources", "sites", *where, input=sources.owner_token)
        create_editor(node)
        server = node.serve("--only", "web")
        self.callback(server.stop)
        self.editor = Editor(server.url, Ledger(), Random()).sign_in()

    def command(self, *arguments, input=""):
        result = self.node.run(*arguments, input=input, status=None)
        one_line = len(result.stderr.splitlines()) <= 1
        return Attempt(not result.returncode, result.stderr if one_line else "A traceback.")

    def get(self, path):
        response = self.editor.client.get(path, follow_redirects=True)
        return Attempt(response.status_code == 200, f"{response.status_code} {response.text}")

    def post(self, path, files=None, **form):
        client = self.editor.client
        form["csrfmiddlewaretoken"] = client.cookies["csrftoken"]
        response = client.post(path, data=form, files=files, follow_redirects=True)
        accepted = bool(response.history) and response.status_code == 200
        return Attempt(accepted, f"{response.status_code} {response.text}")


def prose(length):
    """Words that seldom repeat, which is the most work for the search index."""
    words = " ".join(f"w{number:x}" for number in range(length // 3 + 1))
    return f"{words[: length - 1]}."

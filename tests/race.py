"""Withdrawals in one process against readers of the web processes.

Each story's headline holds a mark with its number. Stories are withdrawn in order, so a reply is
stale if it holds a mark that was withdrawn before its request was sent.
"""

import asyncio
import random
import re
from dataclasses import dataclass, field
from functools import lru_cache
from subprocess import PIPE

import uvloop

from tests.lines import CONNECTIONS, Reply, lines

MARK = re.compile(rb"racer(\d+)x", re.IGNORECASE)
LISTS = ["/", "/atom.xml", "/rss.xml", "/feed.json", "/api/v1/articles/", "/search/?q=regatta"]

EDITOR = """
import sys
from django.contrib.auth.models import User
from editorial.decisions import verbs
from tests.newsroom import decide, published
editor = User.objects.create_superuser(f"racing-{User.objects.count()}")
for number in sys.stdin:
    article = published(editor, f"Regatta won by Racer{int(number)}x")
    print(article.publication.path, flush=True)
    sys.stdin.readline()
    decide(verbs.withdraw, article, editor, note="Not so.")
    print(flush=True)
"""


@dataclass
class Tally:
    requests: int = 0
    withdrawals: int = 0
    shown: int = 0  # Replies that held a story while it was public: the check can see marks.
    stale: list[str] = field(default_factory=list)


def race(node, port, *, requests, withdrawals):
    """Goes on until there have been at least this many of both."""
    return uvloop.run(_race(node, port, requests // withdrawals, withdrawals))


async def _race(node, port, requests_each, withdrawals):
    tally, paths = Tally(), list(LISTS)
    command = [*node.program, "shell", "--no-imports", "--command", EDITOR]
    editor = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, cwd=node.folder, env=node.environment
    )

    async def tell_editor():
        editor.stdin.write(b"%d\n" % tally.withdrawals)
        answer = await editor.stdout.readline()
        assert answer, "The editor's process has ended."
        return answer.decode().strip()

    async def let_readers_read():
        enough = tally.requests + requests_each / 2
        while tally.requests < enough:
            await asyncio.sleep(0.005)

    async def edit():
        while tally.withdrawals < withdrawals:
            story = await tell_editor()
            paths[len(LISTS) :] = [story, f"{story}record/", f"/api/v1{story}"]
            await let_readers_read()
            await tell_editor()
            tally.withdrawals += 1
            await let_readers_read()

    async def read(line):
        while not editing.done():
            path, withdrawn = random.choice(paths), tally.withdrawals
            reply = await line.get(path)
            assert reply.status in (200, 410), f"{path} answered {reply.status}."
            marks = _marks(b": gzip\r\n" in reply.head, reply.wire)
            tally.requests += 1
            tally.shown += withdrawn in marks
            if marks and min(marks) < withdrawn:
                tally.stale.append(path)

    try:
        async with lines(port, CONNECTIONS) as opened, asyncio.TaskGroup() as group:
            editing = group.create_task(edit())
            for line in opened:
                group.create_task(read(line))
    finally:
        editor.stdin.close()
        await editor.wait()
    return tally


@lru_cache(maxsize=64)
def _marks(gzip, wire):
    body = Reply(200, b": gzip\r\n" * gzip, wire).body
    return set(map(int, MARK.findall(body)))

"""Withdrawals in one process against readers of the web processes.

Every part of each story holds a mark with its number. Stories are withdrawn in order, so a reply
is stale if it holds a mark that was withdrawn before its request was sent.
"""

import asyncio
import json
import random
import re
from dataclasses import dataclass, field
from functools import lru_cache
from subprocess import PIPE

import uvloop

from tests.lines import CONNECTIONS, Reply, lines

MARK = re.compile(rb"racer(\d+)x", re.IGNORECASE)
LISTS = [
    *("/", "/archive/", "/atom.xml", "/rss.xml", "/feed.json", "/sitemap-news.xml"),
    *("/sections/", "/sections/regattas/", "/sections/regattas/rss.xml"),
    *("/tags/sailing/", "/authors/sailing-desk/"),
    *("/search/?q=regatta", "/search/?q=spinnakers"),  # A headline, and a passage of the text.
    "/api/v1/articles/",
    "/api/v1/articles/?section=regattas",
    "/api/v1/articles/?tag=sailing&author=sailing-desk",
    "/api/v1/articles/?since=2001-01-01",
]
LIST_WEIGHT = 3  # A story's own addresses are asked for less, since no cache holds a 404 or a 410.
EDITOR = "from tests.race_editor import main; main()"


@dataclass
class Tally:
    requests: int = 0
    withdrawals: int = 0
    stale: list[str] = field(default_factory=list)
    asked: set[str] = field(default_factory=set)
    shown: set[str] = field(default_factory=set)  # Those that held a story while it was public.

    @property
    def blind(self):
        """The surfaces on which no mark was ever seen, so that their check could not fail."""
        return self.asked - self.shown


def race(node, port, *, requests, withdrawals):
    """Goes on until there have been at least this many of both."""
    return uvloop.run(_race(node, port, requests // withdrawals, withdrawals))


async def _race(node, port, requests_each, withdrawals):
    lists = [(path, path) for path in LISTS] * LIST_WEIGHT
    tally, surfaces = Tally(), []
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

    async def publish():
        surfaces[:] = [*lists, *json.loads(await tell_editor()).items()]

    async def edit():
        while True:
            await let_readers_read()
            await tell_editor()
            tally.withdrawals += 1
            await let_readers_read()
            if tally.withdrawals == withdrawals:
                return
            await publish()

    async def read(line):
        while not editing.done():
            (surface, path), withdrawn = random.choice(surfaces), tally.withdrawals
            reply = await line.get(path)
            allowed = (200,) if surface == path else (200, 301, 404, 410)
            assert reply.status in allowed, f"{path} answered {reply.status}."
            marks = _marks(b": gzip\r\n" in reply.head, reply.wire)
            if reply.status == 301:
                marks = marks | _marks(False, reply.head)
            tally.requests += 1
            tally.asked.add(surface)
            if withdrawn in marks:
                tally.shown.add(surface)
            if marks and min(marks) < withdrawn:
                tally.stale.append(surface)

    try:
        await publish()
        async with lines(port, CONNECTIONS) as opened, asyncio.TaskGroup() as group:
            editing = group.create_task(edit())
            for line in opened:
                group.create_task(read(line))
    finally:
        editor.stdin.close()
        await editor.wait()
    return tally


@lru_cache(maxsize=256)
def _marks(gzip, wire):
    body = Reply(200, b": gzip\r\n" * gzip, wire).body
    return set(map(int, MARK.findall(body)))

"""A reader that checks every reply. httpx would take more of the cores than the servers do."""

import asyncio
import re
import statistics
import time
import zlib
from contextlib import asynccontextmanager
from typing import NamedTuple

import uvloop

CONNECTIONS = 32
LENGTH = re.compile(rb"\r\ncontent-length: (\d+)", re.IGNORECASE)


class Target(NamedTuple):
    path: str
    words: str  # What the right page holds.


class Rate(NamedTuple):
    per_second: float
    p50: float  # Milliseconds.
    p99: float


class Reply(NamedTuple):
    status: int
    head: bytes
    wire: bytes

    @property
    def body(self):
        return zlib.decompress(self.wire, 31) if b": gzip\r\n" in self.head else self.wire


class Line:
    """One kept-alive connection, which accepts gzip as a browser does."""

    def __init__(self, port, reader, writer):
        self.port, self._reader, self._writer = port, reader, writer
        self.own_port = writer.get_extra_info("sockname")[1]

    async def get(self, path):
        headers = f"Host: 127.0.0.1:{self.port}\r\nAccept-Encoding: gzip"
        self._writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        head = await self._reader.readuntil(b"\r\n\r\n")
        wire = await self._reader.readexactly(int(LENGTH.search(head)[1]))
        return Reply(int(head[9:12]), head, wire)

    async def check(self, target):
        reply = await self.get(target.path)
        if reply.status != 200 or target.words.encode() not in reply.body:
            raise AssertionError(f"{target} answered {reply.status}: {reply.body[:300]!r}")
        return reply


@asynccontextmanager
async def lines(port, count=1):
    streams = [await asyncio.open_connection("127.0.0.1", port) for _ in range(count)]
    try:
        yield [Line(port, *stream) for stream in streams]
    finally:
        for _, writer in streams:
            writer.close()


def fetch(port, *targets, patience=None):
    """The checked replies, asked for one after another."""

    async def ask():
        async with asyncio.timeout(patience), lines(port) as [line]:
            return [await line.check(target) for target in targets]

    return uvloop.run(ask())


def each_once(port, targets, *, seconds=3600, connections=CONNECTIONS):
    """Ask for each target once, until they or the seconds run out."""
    left, waits = iter(targets), []

    async def work(line, until):
        while (began := time.perf_counter()) < until and (target := next(left, None)):
            await line.check(target)
            waits.append((time.perf_counter() - began) * 1000)

    async def ask():
        async with lines(port, connections) as opened:
            began = time.perf_counter()
            await asyncio.gather(*(work(line, began + seconds) for line in opened))
            return time.perf_counter() - began

    took = uvloop.run(ask())
    return Rate(len(waits) / took, statistics.median(waits), sorted(waits)[len(waits) * 99 // 100])

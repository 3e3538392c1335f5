"""Fetching and timing pages, with every reply checked."""

import asyncio
import statistics
import time
from typing import NamedTuple

import uvloop

from tests.lines import CONNECTIONS, lines


class Rate(NamedTuple):
    per_second: float
    p50: float  # Milliseconds.
    p99: float
    size: float  # Of a reply, in bytes.


def fetch(port, *targets, patience=None, encoding="gzip"):
    """The checked replies, asked for one after another."""

    async def ask():
        async with asyncio.timeout(patience), lines(port, 1, encoding) as [line]:
            return [await line.check(target) for target in targets]

    return uvloop.run(ask())


def each_once(port, targets, *, seconds=3600, connections=CONNECTIONS):
    """Ask for each target once, until they or the seconds run out."""
    left, waits, replies = iter(targets), [], []

    async def work(line, until):
        while (began := time.perf_counter()) < until and (target := next(left, None)):
            replies.append((target, await line.get(target.path)))
            waits.append((time.perf_counter() - began) * 1000)

    async def ask():
        async with lines(port, connections) as opened:
            began = time.perf_counter()
            await asyncio.gather(*(work(line, began + seconds) for line in opened))
            return time.perf_counter() - began

    took = uvloop.run(ask())
    # Checked only now, to leave the cores to the server.
    checked = [reply.checked(target) for target, reply in replies]
    size = statistics.fmean(len(reply.head) + len(reply.wire) for reply in checked)
    p50, p99 = statistics.median(waits), sorted(waits)[len(waits) * 99 // 100]
    return Rate(len(waits) / took, p50, p99, size)

"""Bounded pools of threads. Each kind of work has its own, so that none can starve another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import TypeVar

from portal.front.refusals import BUSY, Refusal

T = TypeVar("T")
Pool = Callable[[int, str], Executor]


class Lane:
    def __init__(self, name: str, *, threads: int, room: int, pool: Pool = ThreadPoolExecutor):
        self._pool = pool(threads, name)
        self._room = room  # For jobs, running or waiting.

    async def run(self, job: Callable[[], T]) -> T:
        if not self._room:
            raise Refusal(*BUSY)
        self._room -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, job)
        finally:
            self._room += 1

"""Bounded pools of threads. Each kind of work has its own, so that none can starve another.

A hand-over through ThreadPoolExecutor costs half as much again, and every request makes one.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from portal.pagecache.refusals import BUSY, Refusal

T = TypeVar("T")


class Lane:
    def __init__(self, name: str, *, threads: int, room: int) -> None:
        """`room` is for jobs, running or waiting. Threads start as they are needed."""
        self._name, self._threads, self._room = name, threads, room
        self._started = self._taken = 0
        self._jobs = SimpleQueue[Callable[[], None]]()

    def run(self, job: Callable[[], T]) -> asyncio.Future[T]:
        if self._taken >= self._room:
            raise Refusal(*BUSY)
        self._taken += 1
        outcome: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._hand_over(partial(self._do, job, outcome))
        return outcome

    def _hand_over(self, work: Callable[[], None]) -> None:
        if self._started < min(self._taken, self._threads):
            Thread(target=self._work, name=self._name, daemon=True).start()
            self._started += 1
        self._jobs.put(work)

    def _work(self) -> None:
        while True:
            self._jobs.get()()

    def _do(self, job: Callable[[], T], outcome: asyncio.Future[T]) -> None:
        try:
            settle = partial(outcome.set_result, job())
        except Exception as error:
            settle = partial(outcome.set_exception, error)
        outcome.get_loop().call_soon_threadsafe(self._finish, outcome, settle)

    def _finish(self, outcome: asyncio.Future[Any], settle: Callable[[], None]) -> None:
        self._taken -= 1
        if not outcome.cancelled():
            settle()

"""One stage of a pipeline on a second core. This loads before Django, so it imports no model.

A process pool's workers would outlive a parent that is killed.
"""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

import django

T = TypeVar("T")

STOPPED = "The import's second process has stopped. What was stored so far is kept."


class ProcessStopped(RuntimeError):
    """It has died, or gave no answer in time."""


class SecondProcess:
    """It calls one function at a time. Arguments, results and errors are pickled."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._starting, started = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=[theirs, started], daemon=True)
        with theirs, started:
            self._process.start()

    def has_started(self) -> bool:
        """Until then, a call would wait for Django to load."""
        return self._starting.poll()

    def begin(self, function: Callable[..., object], *arguments: object) -> None:
        with _reporting_its_end():
            self._pipe.send((function, arguments))

    def result(self, patience: float | None = None) -> Any:
        with _reporting_its_end():
            if not self._pipe.poll(patience):
                raise TimeoutError
            value, error = self._pipe.recv()
        if error:
            raise error
        return value

    def map(self, function: Callable[[T], T], items: Iterable[T]) -> Iterator[T]:
        """Each item is worked on while the caller deals with the one before it."""
        is_busy = False
        for item in items:
            results = [self.result()] if is_busy else []
            self.begin(function, item)
            is_busy = True
            yield from results
        if is_busy:
            yield self.result()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()
        self._starting.close()


@contextmanager
def _reporting_its_end() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise ProcessStopped(STOPPED) from None


def _serve(pipe: Connection, started: Connection) -> None:
    """Until the pipe closes, as it does when the first process is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    django.setup()
    started.close()
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            outcome: tuple[object, Exception | None]
            try:
                outcome = function(*arguments), None
            except Exception as error:
                outcome = None, error
            pipe.send(outcome)

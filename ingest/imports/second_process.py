"""One stage of a pipeline on a second core. This loads before Django, so it imports no model."""

import multiprocessing
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import TypeVar

import django

T = TypeVar("T")


def mapped(function: Callable[[T], T], items: Iterable[T]) -> Iterator[T]:
    """As `map`, but each item is worked on while the caller deals with the one before it."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=[theirs], daemon=True)
    process.start()
    theirs.close()
    try:
        is_busy = False
        for item in items:
            results = [ours.recv()] if is_busy else []
            ours.send((function, item))
            is_busy = True
            yield from results
        if is_busy:
            yield ours.recv()
    except (EOFError, ConnectionError):
        raise RuntimeError("The import's second process has died. Run the import again.") from None
    finally:
        ours.close()
        process.join()


def _serve(pipe: Connection) -> None:
    """Until the pipe closes, as it does when the first process is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    django.setup()
    with suppress(EOFError, ConnectionError):
        while True:
            function, item = pipe.recv()
            pipe.send(function(item))

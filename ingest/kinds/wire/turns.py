"""The wires of one process take turns at reading and storing, so other polls are not starved."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

SHORT_WAIT = 0.02  # Seconds.

_turn = threading.Lock()


@contextmanager
def turn() -> Iterator[None]:
    if not _turn.acquire(timeout=SHORT_WAIT):
        if not connection.in_atomic_block:
            connection.close()  # Hundreds may be waiting, and the database allows few.
        _turn.acquire()
    try:
        yield
    finally:
        _turn.release()

"""Django's test client, asking through the layer that stands in front of Django in production.

The layer's loop runs on a thread of its own. What it would hand to its pools comes back to the
test's thread, and so sees the test's transaction.
"""

import asyncio
import threading
from contextlib import contextmanager
from functools import cache
from queue import SimpleQueue
from types import SimpleNamespace

import pytest
from django.core.handlers.wsgi import WSGIHandler, WSGIRequest
from django.core.signals import request_finished, request_started, setting_changed
from django.db import close_old_connections
from django.http import HttpResponse
from django.test import Client

from portal.pagecache.counter import Counter
from portal.pagecache.lanes import Lane


@cache
def front_loop():
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


class Exchange:
    """One request, as granian would present it: its scope and its protocol in one."""

    authority = None

    def __init__(self, request):
        self.method, self.path = request.method, request.path
        self.query_string = request.META["QUERY_STRING"].encode("latin-1").decode(errors="replace")
        self.client = f"{request.META['REMOTE_ADDR']}:1024"
        sent = {name.lower(): str(value) for name, value in request.headers.items() if value}
        self.headers = {"host": "testserver"} | sent
        self._body = request.read()
        self.response = None

    def reader(self):
        return self

    async def read(self):
        return self._body, True

    def write_bytes(self, status, headers, body=b""):
        self.response = HttpResponse(b"" if self.method == "HEAD" else body, status=status)
        del self.response["Content-Type"]
        for name, value in headers:
            if name == "Set-Cookie":
                self.response.cookies.load(value)
            else:
                self.response[name] = value

    write = write_bytes

    def writer(self, status, headers):
        async def write_bytes(piece):
            self.response.write(piece)

        self.write(status, headers)
        return SimpleNamespace(write_bytes=write_bytes, abort=lambda: None)


class Front:
    """The layer as a test client's handler."""

    def __init__(self):
        self._jobs = SimpleQueue()
        self._counter = None
        setting_changed.connect(self.restart)

    def restart(self, **_):
        """In production, settings change only with a restart."""
        self._counter = None

    def lane(self, name, **size):
        lane = Lane(name, **size)
        lane._hand_over = self._jobs.put
        return lane

    def __call__(self, environ):
        self._counter = self._counter or Counter(WSGIHandler(), self.lane)
        exchange = Exchange(request := WSGIRequest(environ))
        serving = self._counter.__rsgi__(exchange, exchange)
        served = asyncio.run_coroutine_threadsafe(serving, front_loop())
        served.add_done_callback(lambda _: self._jobs.put(None))
        with _connection_kept():
            for work in iter(self._jobs.get, None):
                work()
        served.result()
        exchange.response.wsgi_request = request
        return exchange.response


@contextmanager
def _connection_kept():
    signals = [request_started, request_finished]
    for signal in signals:
        signal.disconnect(close_old_connections)
    try:
        yield
    finally:
        for signal in signals:
            signal.connect(close_old_connections)


class Reader(Client):
    """Has a memory of its own. After rolling the database back, make a new one."""

    def __init__(self, **options):
        super().__init__(**options)
        self.handler = Front()


@pytest.fixture
def reader(db):
    """An anonymous visitor. Every test of the public site asks through this."""
    return Reader()

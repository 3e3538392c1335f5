"""A request's body. It arrives whole before Django is asked, so a slow sender holds no thread."""

import asyncio
import time
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from granian.rsgi import HTTPProtocol, RSGIProtocolClosed, RSGIReadError, Scope

from portal.pagecache.refusals import BUSY, LARGEST_REQUEST, TOO_LARGE, UNFINISHED, HttpRefusal

IN_MEMORY = 2**16  # Bytes. A longer body goes to a temporary file.
ALL_UPLOADS = 16 * LARGEST_REQUEST  # Bytes that one process holds at once.
MOST_AWAITED = 256  # Unfinished bodies that one process waits for at once.
IDLE_TIMEOUT = 60  # Seconds for which a client may neither send nor read.
STALLED = 5  # Seconds of silence after which a body gives its bytes up to one that is moving.


class UploadBudget:
    """Limits on all of a process's uploads together. At one, the longest silent is dropped."""

    def __init__(self) -> None:
        self.sizes: dict[RequestBody, int] = {}
        # Each with when its wait began, and the timeout that ends it. The earliest comes first.
        self.awaited: dict[RequestBody, tuple[float, asyncio.Timeout]] = {}

    def wait_for(self, upload: "RequestBody", timeout: asyncio.Timeout) -> None:
        if len(self.awaited) >= MOST_AWAITED:
            self._drop_longest_silent(silent_for=0)
        self.awaited[upload] = time.monotonic(), timeout

    def reserve(self, upload: "RequestBody") -> None:
        self.sizes[upload] = upload.size
        while upload.size > IN_MEMORY and sum(self.sizes.values()) > ALL_UPLOADS:
            if not self._drop_longest_silent(silent_for=STALLED):
                raise HttpRefusal(*BUSY)

    def release(self, upload: "RequestBody") -> None:
        self.sizes.pop(upload, None)

    def _drop_longest_silent(self, *, silent_for: float) -> bool:
        if not self.awaited:
            return False
        upload, (since, timeout) = next(iter(self.awaited.items()))
        if time.monotonic() - since < silent_for:
            return False
        del self.awaited[upload]
        self.release(upload)
        upload.dropped = True  # Its next piece may arrive before the timeout strikes.
        if not timeout.expired():
            timeout.reschedule(asyncio.get_running_loop().time())
        return True


class RequestBody:
    def __init__(self, scope: Scope, protocol: HTTPProtocol, budget: UploadBudget) -> None:
        self.file = SpooledTemporaryFile(IN_MEMORY, dir=str(settings.PORTAL_DATA_DIR))  # noqa: SIM115
        self.size = 0
        self.dropped = False
        self._budget = budget
        self._announced = int(scope.headers.get("content-length", "0"))
        self._ended = scope.method in ("GET", "HEAD")
        self._reader: Any = None if self._ended else protocol.reader()

    async def receive(self) -> None:
        while not self._ended and max(self._announced, self.size) <= LARGEST_REQUEST:
            self._keep(await self._next())
        if max(self._announced, self.size) > LARGEST_REQUEST:
            raise HttpRefusal(*TOO_LARGE)
        self.file.seek(0)

    async def discard(self) -> None:
        """Some clients read no answer until they have sent everything."""
        with suppress(HttpRefusal, TimeoutError):
            async with asyncio.timeout(IDLE_TIMEOUT):
                while not self._ended:
                    await self._next()

    def _keep(self, piece: bytes) -> None:
        self.size += len(piece)
        self._budget.reserve(self)
        self.file.write(piece)

    async def _next(self) -> bytes:
        try:
            async with asyncio.timeout(IDLE_TIMEOUT) as timeout:
                self._budget.wait_for(self, timeout)
                piece, self._ended = await self._reader.read()
            if self.dropped and not self._ended:
                raise TimeoutError
        except (TimeoutError, RSGIProtocolClosed, RSGIReadError):
            self._ended = True
            raise HttpRefusal(*UNFINISHED) from None
        finally:
            self._budget.awaited.pop(self, None)
        return bytes(piece)

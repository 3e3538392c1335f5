"""A request's body. It arrives whole before Django is asked, so a slow sender holds no thread."""

import asyncio
import time
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from granian.rsgi import HTTPProtocol, RSGIProtocolClosed, RSGIReadError, Scope

from portal.pagecache.refusals import BUSY, LARGEST_REQUEST, TOO_LARGE, UNFINISHED, Refusal

IN_MEMORY = 2**16  # Bytes. A longer body goes to a temporary file.
ALL_UPLOADS = 16 * LARGEST_REQUEST  # Bytes that one process holds at once.
MOST_AWAITED = 256  # Unfinished bodies that one process waits for at once.
SILENCE = 60  # Seconds for which a client may neither send nor read.
STALLED = 5  # Seconds of silence after which a body gives its bytes up to one that is moving.


class Room:
    """What one process's uploads share. When it is full, the longest silent makes way."""

    def __init__(self) -> None:
        self.sizes: dict[Upload, int] = {}
        # Each with when its wait began, and the timeout that ends it. The earliest comes first.
        self.awaited: dict[Upload, tuple[float, asyncio.Timeout]] = {}

    def wait_for(self, upload: "Upload", timeout: asyncio.Timeout) -> None:
        if len(self.awaited) >= MOST_AWAITED:
            self._give_up_on_one(silent_for=0)
        self.awaited[upload] = time.monotonic(), timeout

    def hold(self, upload: "Upload") -> None:
        self.sizes[upload] = upload.size
        while upload.size > IN_MEMORY and sum(self.sizes.values()) > ALL_UPLOADS:
            if not self._give_up_on_one(silent_for=STALLED):
                raise Refusal(*BUSY)

    def release(self, upload: "Upload") -> None:
        self.sizes.pop(upload, None)

    def _give_up_on_one(self, *, silent_for: float) -> bool:
        if not self.awaited:
            return False
        upload, (since, timeout) = next(iter(self.awaited.items()))
        if time.monotonic() - since < silent_for:
            return False
        del self.awaited[upload]
        self.release(upload)
        upload.given_up = True  # Its next piece may arrive before the timeout strikes.
        if not timeout.expired():
            timeout.reschedule(asyncio.get_running_loop().time())
        return True


class Upload:
    def __init__(self, scope: Scope, protocol: HTTPProtocol, room: Room) -> None:
        self.body = SpooledTemporaryFile(IN_MEMORY, dir=str(settings.PORTAL_DATA_DIR))  # noqa: SIM115
        self.size = 0
        self.given_up = False
        self._room = room
        self._announced = int(scope.headers.get("content-length", "0"))
        self._ended = scope.method in ("GET", "HEAD")
        self._reader: Any = None if self._ended else protocol.reader()

    async def receive(self) -> None:
        while not self._ended and max(self._announced, self.size) <= LARGEST_REQUEST:
            self._keep(await self._next())
        if max(self._announced, self.size) > LARGEST_REQUEST:
            raise Refusal(*TOO_LARGE)
        self.body.seek(0)

    async def discard(self) -> None:
        """Some clients read no answer until they have sent everything."""
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(SILENCE):
                while not self._ended:
                    await self._next()

    def _keep(self, piece: bytes) -> None:
        self.size += len(piece)
        self._room.hold(self)
        self.body.write(piece)

    async def _next(self) -> bytes:
        try:
            async with asyncio.timeout(SILENCE) as timeout:
                self._room.wait_for(self, timeout)
                piece, self._ended = await self._reader.read()
            if self.given_up and not self._ended:
                raise TimeoutError
        except (TimeoutError, RSGIProtocolClosed, RSGIReadError):
            self._ended = True
            raise Refusal(*UNFINISHED) from None
        finally:
            self._room.awaited.pop(self, None)
        return bytes(piece)

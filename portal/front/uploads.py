"""A request's body. It arrives whole before Django is asked, so a slow sender holds no thread."""

import asyncio
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import Any

from django.conf import settings
from granian.rsgi import HTTPProtocol, RSGIProtocolClosed, RSGIReadError, Scope

from portal.front.refusals import BUSY, LARGEST_REQUEST, TOO_LARGE, UNFINISHED, Refusal

IN_MEMORY = 2**18  # Bytes. A longer body goes to a temporary file.
ALL_UPLOADS = 16 * LARGEST_REQUEST  # Bytes that one process holds at once.
SILENCE = 60  # Seconds for which a client may neither send nor read.


class Upload:
    def __init__(self, scope: Scope, protocol: HTTPProtocol) -> None:
        self.body = SpooledTemporaryFile(IN_MEMORY, dir=str(settings.PORTAL_DATA_DIR))  # noqa: SIM115
        self.size = 0
        self._announced = int(scope.headers.get("content-length", "0"))
        self._ended = scope.method in ("GET", "HEAD")
        self._reader: Any = None if self._ended else protocol.reader()

    async def receive(self, *, among: set["Upload"]) -> None:
        among.add(self)
        while not self._ended and max(self._announced, self.size) <= LARGEST_REQUEST:
            self.size += len(piece := await self._next())
            if self.size > IN_MEMORY and sum(each.size for each in among) > ALL_UPLOADS:
                raise Refusal(*BUSY)
            self.body.write(piece)
        if max(self._announced, self.size) > LARGEST_REQUEST:
            raise Refusal(*TOO_LARGE)
        self.body.seek(0)

    async def discard(self) -> None:
        """Some clients read no answer until they have sent everything."""
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(SILENCE):
                while not self._ended:
                    await self._next()

    async def _next(self) -> bytes:
        try:
            piece, self._ended = await asyncio.wait_for(self._reader.read(), SILENCE)
        except (TimeoutError, RSGIProtocolClosed, RSGIReadError):
            self._ended = True
            raise Refusal(*UNFINISHED) from None
        return bytes(piece)

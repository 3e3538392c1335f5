"""Where every request is served: from memory if the database vouches for it, else by Django."""

import asyncio
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from granian.rsgi import HTTPProtocol, Scope

from portal.pagecache import routes
from portal.pagecache.lanes import Lane
from portal.pagecache.pages import Page, Shelves, accepts_gzip
from portal.pagecache.refusals import Refusal
from portal.pagecache.relay import Relay
from portal.pagecache.rendering import Renderer
from portal.pagecache.watch import Watch
from portal.staff import STAFF_PATHS

MONITORED = ("/healthz", "/readyz")
QUICK_TO_UNPACK = 2**15  # Compressed bytes. More would hold the loop up.
REDIRECTS = range(300, 400)


class Counter:
    def __init__(self, django: WSGIHandler, lane: Callable[..., Lane] = Lane) -> None:
        self._relay = Relay(django)
        self._renderer = Renderer(self._relay)
        self._shelves = Shelves()
        # It reads on one thread. The spares are for when that one hangs.
        self._watch = Watch(lane("watch", threads=3, room=3), forget=self._shelves.clear)
        self._rendering: dict[str, asyncio.Task[Page | None]] = {}
        # Rendering holds the interpreter's lock, so more threads would only take turns.
        self._readers = lane("readers", threads=2, room=512)
        self._searches = lane("searches", threads=2, room=128)
        self._others = lane("others", threads=2, room=512)
        # Monitors wait behind no visitor, and /healthz not behind a /readyz that hangs.
        self._monitors = {path: lane(path, threads=1, room=128) for path in MONITORED}
        # The dashboard waits on other services, and signing in hashes passwords.
        self._staff = {path: lane(path, threads=8, room=128) for path in STAFF_PATHS}

    async def __rsgi__(self, scope: Scope, protocol: HTTPProtocol) -> None:
        try:
            if page := await self._shared_page(scope):
                await self._send(page, scope, protocol)
            else:
                lane = (
                    self._staff.get(scope.path[: scope.path.find("/", 1) + 1])
                    or self._monitors.get(scope.path)
                    or self._lane_for(f"{scope.path}?{scope.query_string}", self._others)
                )
                await self._relay.carry(scope, protocol, lane, brief=lane is not self._searches)
        except Refusal as refusal:
            refusal.send(protocol)

    async def _shared_page(self, scope: Scope) -> Page | None:
        if not routes.may_share(scope):
            return None
        path, query = scope.path, scope.query_string
        known = not query and "?" not in path and self._shelves.get(path)
        if not (address := path if known else routes.address_of(path, query)):
            return None
        try:
            now = await self._watch.now()
        except Refusal:
            if path.startswith(str(settings.STATIC_URL)):
                return None  # The page that reports the outage needs its styles.
            raise
        page = self._shelves.get(address)
        # A rendering that is under way may have begun too early. The one after it cannot have.
        while not (page and self._watch.vouches(page.moment, page.article, now)):
            if address not in self._rendering:
                self._rendering[address] = asyncio.create_task(self._renew(address))
            if not (page := await asyncio.shield(self._rendering[address])):
                break
        # A redirect passes this reader's query on, so it is not the same for everyone.
        return None if page and query and page.status in REDIRECTS else page

    async def _renew(self, address: str) -> Page | None:
        render = partial(self._renderer.render, address, self._watch.moment, self._watch.era)
        try:
            page = await self._lane_for(address, self._readers).run(render)
        finally:
            del self._rendering[address]
        if page:
            self._shelves.put(address, page)
        return page

    def _lane_for(self, address: str, usual: Lane) -> Lane:
        return self._searches if "?q=" in address or "&q=" in address else usual

    async def _send(self, page: Page, scope: Scope, protocol: HTTPProtocol) -> None:
        headers = scope.headers
        gzip = page.compressed and accepts_gzip(headers.get("accept-encoding", ""))
        if (held := headers.get("if-none-match")) and page.is_held(held):
            protocol.write(304, page.head(gzip=gzip))
            return
        if gzip or not page.compressed:
            body = page.body
        elif len(page.body) <= QUICK_TO_UNPACK:
            body = page.plain()
        else:
            body = await self._readers.run(page.plain)
        protocol.write_bytes(page.status, page.head(gzip=gzip), body)

"""Answers every request: from the cache if the database says that it is current, else by Django."""

import asyncio
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from granian.rsgi import HTTPProtocol, Scope

from editorial.public.language import ENGLISH
from editorial.public.masthead import Masthead
from portal.pagecache import addresses
from portal.pagecache.changes import ChangeTracker
from portal.pagecache.pages import CachedPage, PageStore, accepts_gzip
from portal.pagecache.pools import BoundedPool
from portal.pagecache.refusals import HttpRefusal
from portal.pagecache.rendering import PageRenderer
from portal.pagecache.wsgi_bridge import WsgiBridge
from portal.serving.health import CHECKS
from portal.staff import STAFF_PATHS

QUICK_TO_DECOMPRESS = 2**15  # Compressed bytes. More would hold the loop up.
REDIRECTS = range(300, 400)


class CachingApp:
    def __init__(
        self, django: WSGIHandler, new_pool: Callable[..., BoundedPool] = BoundedPool
    ) -> None:
        self._bridge = WsgiBridge(django)
        self._renderer = PageRenderer(self._bridge)
        self._pages = PageStore()
        # It reads on one thread. The spares are for when that one hangs.
        self._changes = ChangeTracker(
            new_pool("changes", threads=3, capacity=3), on_new_version=self._pages.clear
        )
        self._rendering: dict[str, asyncio.Task[CachedPage]] = {}
        # Rendering holds the interpreter's lock, so more threads would only take turns.
        self._readers = new_pool("readers", threads=2, capacity=512)
        self._searches = new_pool("searches", threads=2, capacity=128)
        self._others = new_pool("others", threads=2, capacity=512)
        # Monitors wait behind no visitor, and /healthz not behind a /readyz that hangs.
        self._monitors = {path: new_pool(path, threads=1, capacity=128) for path in CHECKS}
        # The dashboard waits on other services, and signing in hashes passwords.
        self._staff = {path: new_pool(path, threads=8, capacity=128) for path in STAFF_PATHS}

    async def __rsgi__(self, scope: Scope, protocol: HTTPProtocol) -> None:
        try:
            if page := await self._cached_page(scope):
                await self._send(page, scope, protocol)
            else:
                pool = (
                    self._staff.get(scope.path[: scope.path.find("/", 1) + 1])
                    or self._monitors.get(scope.path)
                    or self._pool_for(f"{scope.path}?{scope.query_string}", self._others)
                )
                await self._bridge.forward(
                    scope, protocol, pool, disconnect=pool is not self._searches
                )
        except HttpRefusal as refusal:
            for_staff = scope.path.startswith(STAFF_PATHS)
            refusal.send(protocol, ENGLISH if for_staff else Masthead.last_language)

    async def _cached_page(self, scope: Scope) -> CachedPage | None:
        if not addresses.may_use_cache(scope):
            return None
        path, query = scope.path, scope.query_string
        known = not query and self._pages.get(path)
        if not (address := path if known else addresses.address_of(path, query)):
            return None
        try:
            now = await self._changes.fresh_state()
        except HttpRefusal:
            if path.startswith(str(settings.STATIC_URL)):
                return None  # The page that reports the outage needs its styles.
            raise
        page = self._pages.get(address)
        # A rendering that is under way may have begun too early. The one after it cannot have.
        while not (page and self._changes.is_current(page.state, page.articles, now)):
            if address not in self._rendering:
                self._rendering[address] = asyncio.create_task(self._render(address))
            page = await asyncio.shield(self._rendering[address])
        # A redirect passes this reader's query on, so it is not the same for everyone.
        return None if query and page.status in REDIRECTS else page

    async def _render(self, address: str) -> CachedPage:
        render = partial(self._renderer.render, address, self._changes.state)
        try:
            page = await self._pool_for(address, self._readers).run(render)
        finally:
            del self._rendering[address]
        self._pages.put(address, page)
        return page

    def _pool_for(self, address: str, usual: BoundedPool) -> BoundedPool:
        return self._searches if "?q=" in address or "&q=" in address else usual

    async def _send(self, page: CachedPage, scope: Scope, protocol: HTTPProtocol) -> None:
        headers = scope.headers
        gzip = page.compressed and accepts_gzip(headers.get("accept-encoding", ""))
        if (etags := headers.get("if-none-match")) and page.matches_etag(etags):
            protocol.write(304, page.headers_for(gzip=gzip))
            return
        if gzip or not page.compressed:
            body = page.body
        elif len(page.body) <= QUICK_TO_DECOMPRESS:
            body = page.decompressed()
        else:
            body = await self._readers.run(page.decompressed)
        protocol.write_bytes(page.status, page.headers_for(gzip=gzip), body)

"""Rendering the one copy of a page that all readers share.

A public view is called directly, since Django's handler would add half to its cost. The headers
that middleware gives every page depend on the settings alone, so they are worked out once.
"""

import io
import logging
import select
from contextlib import closing
from functools import lru_cache
from urllib.parse import urlsplit

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest
from django.db import connection
from django.http import HttpResponse
from django.utils.module_loading import import_string
from msgspec.structs import replace

from editorial.public.masthead import Masthead
from portal.failures import server_error
from portal.pagecache.addresses import public_view
from portal.pagecache.changes import SiteState
from portal.pagecache.pages import CachedPage, Header
from portal.pagecache.wsgi_bridge import Environ, WsgiBridge, close_postgres_connection, new_environ

logger = logging.getLogger(__name__)


class PageRenderer:
    def __init__(self, bridge: WsgiBridge) -> None:
        self._bridge = bridge
        self._headers = _security_headers()
        self._masthead_of = lru_cache(maxsize=1)(lambda site_version: Masthead.current())

    def render(self, address: str, state: SiteState) -> CachedPage:
        request = WSGIRequest(_anonymous_environ(address))
        if not (found := public_view(request.path_info)):  # A static file: no article changes it.
            with closing(self._bridge.call_django(request.environ)) as file:
                return replace(CachedPage.of(file, state, ()), articles=())
        view, arguments = found
        try:
            _drop_dead_connection()
            response = view.respond(request, self._masthead_of(state.site_version), arguments)
        except Exception:
            logger.exception("Internal Server Error: %s", request.path)
            close_postgres_connection()
            response = server_error(request)
        return CachedPage.of(response, state, self._headers)


def _security_headers() -> list[Header]:
    def handler(request: WSGIRequest) -> HttpResponse:
        return HttpResponse()

    for name in reversed(settings.SECURITY_MIDDLEWARE):
        handler = import_string(name)(handler)
    response = handler(WSGIRequest(_anonymous_environ("/")))
    return [header for header in response.items() if header[0] != "Content-Type"]


def _drop_dead_connection() -> None:
    """An idle socket has something to read once PostgreSQL has hung up. This costs no query."""
    if connection.vendor == "postgresql" and connection.connection:
        socket = select.poll()
        socket.register(connection.connection, select.POLLIN)
        if socket.poll(0):
            close_postgres_connection()


def _anonymous_environ(address: str) -> Environ:
    path, _, query = address.partition("?")
    host = urlsplit(settings.PORTAL_URL).netloc
    return new_environ("GET", path, query, io.BytesIO()) | {"HTTP_HOST": host}

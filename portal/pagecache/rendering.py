"""Making the one copy of a page that all readers share."""

import io
from contextlib import closing, suppress
from functools import cached_property
from urllib.parse import urlsplit

from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest

from editorial.public.routes import ERA
from portal.pagecache.pages import Header, Page
from portal.pagecache.relay import Environ, Relay, new_environ
from portal.pagecache.shortcut import BLANK, call_public_view


class Renderer:
    def __init__(self, relay: Relay) -> None:
        self._relay = relay

    def render(self, address: str, moment: int, era: object) -> Page | None:
        """None if the response is one visitor's own."""
        environ = _from_anyone(address) | {ERA: era}
        # Django's handler would add half as much again to a page's cost. But it has static files,
        # and if the view fails, it renews a lost connection or reports the fault.
        with suppress(Exception):
            if response := call_public_view(WSGIRequest(environ)):
                return Page.of(response, moment, self._usual_headers)
        with closing(self._relay.ask(environ)) as response:
            return Page.of(response, moment)

    @cached_property
    def _usual_headers(self) -> list[Header]:
        with closing(self._relay.ask(_from_anyone("/") | {BLANK: True})) as blank:
            del blank["Content-Type"], blank["Content-Length"]
            return list(blank.items())


def _from_anyone(address: str) -> Environ:
    """A request that says nothing of its sender."""
    path, _, query = address.partition("?")
    host = urlsplit(settings.PORTAL_URL).netloc
    return new_environ("GET", path, query, io.BytesIO()) | {"HTTP_HOST": host}

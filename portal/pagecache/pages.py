"""Finished responses, and the bounded memory that holds them."""

import re
import zlib
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Self

from cachetools import LRUCache
from django.http.response import HttpResponseBase
from django.utils import timezone
from django.utils.cache import patch_vary_headers
from msgspec import Struct

Header = tuple[str, str]

PAGES_BYTES = 32 * 2**20
EXTRAS_BYTES = 8 * 2**20
OVERHEAD = 700  # Bytes that Python spends on each page beside its body and its address.

GZIP = 31  # zlib's name for the format.
GZIP_LEVEL = 3  # Higher levels take twice as long to save a few per cent.
TEXT = re.compile(r"text/|.*(json|xml|javascript)")
ENTITY_TAG = re.compile(r'"[^"]*"')


class Page(Struct, frozen=True, gc=False):
    status: int
    headers: tuple[Header, ...]
    etag: str
    body: bytes
    compressed: bool
    keepable: bool
    moment: int
    article: int | None  # The one article on which it depends, if it depends on no other.
    expires_at: datetime | None  # When the clock alone changes it.

    @classmethod
    def of(
        cls, response: HttpResponseBase, moment: int, usual: Iterable[Header] = ()
    ) -> Self | None:
        """None if the response sets a cookie. Its own headers outrank the `usual` ones."""
        if response.cookies:
            return None
        body = b"".join(response)
        etag = response.get("ETag", "")
        rules = response.get("Cache-Control", "")
        varies = response.get("Vary", "Accept-Encoding") != "Accept-Encoding"
        private = varies or "private" in rules or "no-store" in rules
        if compressed := bool(body and TEXT.match(response.get("Content-Type", ""))):
            body = zlib.compress(body, GZIP_LEVEL, GZIP)
            patch_vary_headers(response, ["Accept-Encoding"])
        del response["Content-Length"], response["ETag"]
        headers = dict(usual) | dict(response.items())
        return cls(
            status=response.status_code,
            headers=tuple(map(_shared, headers.items())),
            etag=etag,
            body=body,
            compressed=compressed,
            keepable=response.status_code == 200 and not private,
            moment=moment,
            article=getattr(response, "article", None),
            expires_at=getattr(response, "expires_at", None),
        )

    def is_held(self, if_none_match: str) -> bool:
        """Whether the reader has this very page already."""
        held = ENTITY_TAG.findall(if_none_match)
        return self.status == 200 and (if_none_match == "*" or self.etag.lstrip("W/") in held)

    def head(self, *, gzip: bool) -> list[Header]:
        headers = [*self.headers, ("Content-Encoding", "gzip")] if gzip else [*self.headers]
        if self.etag:
            # A strong tag names exact bytes, which the compressed ones are not.
            headers.append(
                ("ETag", f"W/{self.etag}" if gzip and self.etag[0] == '"' else self.etag)
            )
        return headers

    def plain(self) -> bytes:
        return zlib.decompress(self.body, GZIP)


class Shelves:
    """Anyone can make up a query string, so pages with one cannot push the others out."""

    def __init__(self) -> None:
        self._pages, self._extras = (
            LRUCache[str, tuple[Page, int]](size, getsizeof=lambda entry: entry[1])
            for size in (PAGES_BYTES, EXTRAS_BYTES)
        )

    def get(self, address: str) -> Page | None:
        for shelf in self._pages, self._extras:
            if address in shelf:
                page, _ = shelf[address]
                return None if page.expires_at and page.expires_at <= timezone.now() else page
        return None

    def put(self, address: str, page: Page) -> None:
        # Images go with the extras: each would take the room of fifty articles.
        shelf = self._pages if page.compressed and "?" not in address else self._extras
        size = len(address) + len(page.body) + OVERHEAD
        if page.keepable and size <= shelf.maxsize / 4:
            shelf[address] = page, size
        else:
            self._pages.pop(address, None)
            self._extras.pop(address, None)

    def clear(self) -> None:
        self._pages.clear()
        self._extras.clear()


@lru_cache(maxsize=256)
def _shared(header: Header) -> Header:
    """Most headers are the same on every page, so all pages hold one copy."""
    return header


@lru_cache(maxsize=32)
def accepts_gzip(accept_encoding: str) -> bool:
    offer = re.search(r"\bgzip\b(\s*;\s*q=0(\.0*)?\s*(,|$))?", accept_encoding.lower())
    return bool(offer and not offer[1])

"""What public views return: a page, XML or JSON, and what it depends on."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

import msgspec
from django.http import HttpResponse

from editorial.manuscripts.words import printable
from editorial.public import templating
from editorial.public.masthead import Masthead


class PublicResponse(HttpResponse):
    """Any publication event outdates it, unless it names the only articles that it depends on."""

    articles: tuple[int, ...] | None = None
    expires_at: datetime | None = None  # When it changes with no event, by the clock alone.

    def depending_on(self, *articles: int) -> Self:
        self.articles = articles
        return self


def page(masthead: Masthead, template: str, *, status: int = 200, **context: Any) -> PublicResponse:
    """Rendered without the request, so that no template can reach a session or a user."""
    text = templating.jinja().get_template(template).render({"masthead": masthead, **context})
    return PublicResponse(text.encode(), "text/html; charset=utf-8", status)


def as_xml(*parts: str | bytes, kind: str = "application/xml") -> PublicResponse:
    """Bytes come from `encode_xml`."""
    declaration = b'<?xml version="1.0" encoding="utf-8"?>\n'
    encoded = [encode_xml(part) if isinstance(part, str) else part for part in parts]
    return PublicResponse(b"".join([declaration, *encoded]), f"{kind}; charset=utf-8")


def encode_xml(text: str) -> bytes:
    """XML has no way to write most control characters, so one in a note would break it."""
    return printable(text).encode()


def as_json(value: object, *, status: int = 200, kind: str = "application/json") -> PublicResponse:
    headers = {"Access-Control-Allow-Origin": "*"}
    return PublicResponse(msgspec.json.encode(value), kind, status, headers=headers)


def unindexed_if_fiction(items: Iterable[Any], response: PublicResponse) -> PublicResponse:
    if any(item.synthetic for item in items):
        response["X-Robots-Tag"] = "noindex"
    return response

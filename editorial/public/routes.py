"""What every reader's route shares.

A response depends only on the database, the path and the parameters that its route declares,
but for a redirect, which passes the whole query on.
Two attributes tell a cache more: `response.article` is the id of the only article that it depends
on, and `response.expires_at` is when the clock alone will change it.
"""

import hashlib
from collections.abc import Callable, Iterable
from functools import lru_cache, wraps
from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.cache import get_conditional_response
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from editorial.manuscripts.words import printable
from editorial.public.masthead import Masthead

View = Callable[..., HttpResponse]

# Under this name a cache may pass an object that it replaces whenever the press's epoch changes.
ERA = "editorial.era"


class Problem(Exception):
    """A request that gets no page, and what its reader is told."""

    status, heading = 400, "That request cannot be answered"


class NotFound(Problem):
    status, heading = 404, "Page not found"

    def __init__(self) -> None:
        super().__init__("There is no page at this address. Check its spelling, or try a search.")


class NotAvailable(Problem):
    status, heading = 404, "Not available"

    def __init__(self) -> None:
        super().__init__("This article is not available at the moment.")


class Erased(Problem):
    status, heading = 410, "Article removed"

    def __init__(self) -> None:
        super().__init__("This article has been removed and will not return.")


class Closed(Problem):
    status, heading = 503, "Closed for now"

    def __init__(self) -> None:
        super().__init__("The site is closed for maintenance. Please come back later.")


def page(masthead: Masthead, template: str, *, status: int = 200, **context: Any) -> HttpResponse:
    """Rendered without the request, so that no template can reach a session or a user."""
    text = render_to_string(template, {"masthead": masthead, **context}, using="public")
    return HttpResponse(text, status=status)


def as_xml(document: str, kind: str = "application/xml") -> HttpResponse:
    """XML has no way to write most control characters, so one in a note would break it."""
    declaration = '<?xml version="1.0" encoding="utf-8"?>\n'
    return HttpResponse(declaration + printable(document), f"{kind}; charset=utf-8")


def as_json(value: object, *, status: int = 200, kind: str = "application/json") -> HttpResponse:
    headers = {"Access-Control-Allow-Origin": "*"}
    return HttpResponse(msgspec.json.encode(value), kind, status, headers=headers)


def explain(masthead: Masthead, problem: Problem) -> HttpResponse:
    return page(masthead, "problem.html", status=problem.status, problem=problem)


def explain_in_json(_: Masthead, problem: Problem) -> HttpResponse:
    return as_json({"error": problem.heading, "detail": str(problem)}, status=problem.status)


def route(
    *parameters: str, refuse: Callable[[Masthead, Problem], HttpResponse] = explain
) -> Callable[[View], View]:
    """Make a view of a function that takes the masthead and these query parameters.

    It never sees the request, so it cannot come to depend on anything else in it.
    """

    def decorate(answer: View) -> View:
        @csrf_exempt
        @require_safe
        @wraps(answer)
        def view(request: HttpRequest, **path: Any) -> HttpResponse:
            era = request.META.get(ERA)
            masthead = _masthead_of(era) if era else Masthead.current()
            query = {name: printable(request.GET.get(name, "")).strip() for name in parameters}
            try:
                if masthead.closed:
                    raise Closed
                response = answer(masthead, **path, **query)
            except Problem as problem:
                response = refuse(masthead, problem)
            if "Location" in response:  # A campaign's link keeps its parameters.
                response["Location"] += "".join(request.get_full_path().partition("?")[1:])
            return _revalidated(request, response)

        view.parameters = parameters  # type: ignore[attr-defined]
        return view

    return decorate


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The handler for addresses that no route knows: the same 404 as a route's own."""
    return _revalidated(request, explain(Masthead.current(), NotFound()))


def depending_on(article: int, response: HttpResponse) -> HttpResponse:
    response.article = article  # type: ignore[attr-defined]
    return response


def unindexed_if_fiction(items: Iterable[Any], response: HttpResponse) -> HttpResponse:
    if any(item.synthetic for item in items):
        response["X-Robots-Tag"] = "noindex"
    return response


@lru_cache(maxsize=1)
def _masthead_of(era: object) -> Masthead:
    return Masthead.current()


def _revalidated(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """A browser or proxy may keep a copy, but must ask before each use of it."""
    response["Cache-Control"] = "no-cache"
    response["ETag"] = etag = f'"{hashlib.sha256(response.content).hexdigest()[:32]}"'
    if response.status_code == Closed.status:
        response["Retry-After"] = "300"
    return get_conditional_response(request, etag=etag, response=response) or response

"""Public views need no session, user or message, so they are called without that machinery."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from portal.pagecache.routes import public_view

# A request with this key gets an empty page, to show which headers the middleware adds to any.
BLANK = "portal.blank"


def call_public_view(request: HttpRequest) -> HttpResponseBase | None:
    if not (match := public_view(request.path_info)):
        return None
    request.resolver_match = match
    response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
    return response


class ShortcutMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if BLANK in request.META:
            return HttpResponse()
        return call_public_view(request) or self.get_response(request)

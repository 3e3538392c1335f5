from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from portal.front.routes import public_view


class ShortcutMiddleware:
    """Calls a public view at once, past sessions, sign-in and all else that only staff need."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not (match := public_view(request.path_info)):
            return self.get_response(request)
        request.resolver_match = match
        response: HttpResponseBase = match.func(request, *match.args, **match.kwargs)
        return response

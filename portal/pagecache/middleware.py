"""Public views need no session, user or message, so the middleware for those is not run."""

from collections.abc import Callable

from django.http import HttpRequest
from django.http.response import HttpResponseBase

from portal.pagecache.addresses import public_view


class PublicViewMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not (found := public_view(request.path_info)):
            return self.get_response(request)
        view, arguments = found
        return view(request, **arguments)

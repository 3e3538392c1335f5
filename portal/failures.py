"""The page for an error that no view expected."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from editorial.database import disk


def server_error(request: HttpRequest) -> HttpResponse:
    if disk.is_full(sys.exception()):
        return HttpResponse(render_to_string("507.html"), status=507)
    if isinstance(sys.exception(), OperationalError | InterfaceError):
        page = render_to_string("503.html", {"sent": request.method == "POST"})
        headers = {"Retry-After": "5", "Cache-Control": "no-store"}
        return HttpResponse(page, status=503, headers=headers)
    return defaults.server_error(request)

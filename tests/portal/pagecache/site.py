"""A small site with one view of each sort, to test the layer apart from the real pages."""

import hashlib
import threading
from collections import Counter
from datetime import timedelta

from django.http import FileResponse, HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import path
from django.utils import timezone
from django.utils.cache import set_response_etag
from django.views.decorators.csrf import csrf_exempt

from editorial.models import Publication

DOWNLOAD = b"0123456789abcdef" * 2**18

renders = Counter()
# A view stops at its gate, if a test has closed one, until the test opens it.
gates: dict[str, threading.Event] = {}


def visit(name):
    renders[name] += 1
    if gate := gates.get(name):
        assert gate.wait(60)


def public(*parameters):
    def mark(view):
        view.parameters = parameters
        return view

    return mark


@public("page")
def titles(request):
    shown = list(Publication.objects.public().values_list("manuscript__title", flat=True))
    visit("titles")
    return set_response_etag(JsonResponse({"titles": shown, "page": request.GET.get("page")}))


@public()
def story(request, pk):
    found = Publication.objects.public().filter(pk=pk).values_list("manuscript__title").first()
    visit("story")
    response = HttpResponse(found or "Gone", status=200 if found else 410)
    response.article = pk
    return response


@public("q")
def search(request):
    visit("search")
    return HttpResponse(request.GET["q"])


@public()
def today(request):
    visit("today")
    response = HttpResponse("Today's stories")
    response.expires_at = timezone.now() + timedelta(hours=1)
    return response


@public()
def personal(request, header):
    visit("personal")
    response = HttpResponse(renders["personal"])
    if header == "cookie":
        response.set_cookie("visit", renders["personal"])
    else:
        response["Cache-Control"] = header
    return response


@csrf_exempt
def echo(request, rest=""):
    visit("echo")
    files = [
        hashlib.file_digest(file.file, "sha256").hexdigest() for file in request.FILES.values()
    ]
    seen = {"path": request.path, "from": request.META["REMOTE_ADDR"], "files": files}
    response = JsonResponse(seen | {"headers": dict(request.headers), "query": request.GET.dict()})
    response.set_cookie("one", "1")
    response.set_cookie("two", "2")
    return response


def download(request):
    return FileResponse([DOWNLOAD[at : at + 2**16] for at in range(0, len(DOWNLOAD), 2**16)])


def broken_download(request):
    def pieces():
        yield b"The first half"
        raise OSError("The service hung up.")

    return StreamingHttpResponse(pieces())


urlpatterns = [
    path("", titles),
    path("story/<int:pk>/", story),
    path("today/", today),
    path("search/", search),
    path("personal/<header>/", personal),
    path("echo/", echo),
    path("desk/echo/", echo),
    path("desk/echo/<path:rest>", echo),
    path("dashboard/echo/", echo),
    path("dashboard/download/", download),
    path("dashboard/broken/", broken_download),
]

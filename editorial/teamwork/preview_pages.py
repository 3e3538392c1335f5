"""What someone with a preview link gets. These are no `PublicView`s, so no cache ever holds one."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.urls import re_path, reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from editorial.pictures import figures, library
from editorial.public.language import gettext_noop, speaking
from editorial.public.masthead import Masthead
from editorial.public.preview import preview_page
from editorial.public.problems import Closed, NotFound, RequestProblem
from editorial.public.responses import page
from editorial.teamwork import preview_links
from editorial.teamwork.models import PreviewLink

HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow, noarchive",
}


class DeadLink(NotFound):
    """One answer for every cause, so that it tells nothing about the article."""

    detail = gettext_noop("This preview link does not work. Ask whoever sent it for a new one.")


def _through_link(show: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @csrf_exempt
    @require_safe
    def view(request: HttpRequest, token: str, **path: str) -> HttpResponse:
        masthead = Masthead.current()
        with speaking(masthead.language):
            try:
                if masthead.closed:
                    raise Closed
                if not (link := preview_links.find(token)):
                    raise DeadLink
                response = show(masthead, link, **path)
            except RequestProblem as problem:
                response = page(masthead, "problem.html", status=problem.status, problem=problem)
        for name, value in HEADERS.items():
            response[name] = value
        return response

    return view


@_through_link
def manuscript(masthead: Masthead, link: PreviewLink) -> HttpResponse:
    preview_links.record_opening(link)
    return preview_page(
        masthead,
        link.manuscript,
        "preview_link.html",
        pictures_at=reverse("preview_link", args=[preview_links.token_of(link)]),
        link_expires_at=link.expires_at,
    )


@_through_link
def picture(_: Masthead, link: PreviewLink, digest: str, width: str) -> HttpResponse:
    if digest in figures.held_by(link.manuscript) and (data := library.rendition(digest, width)):
        return HttpResponse(data, "image/webp")
    raise NotFound


urlpatterns = [
    re_path(
        r"^(?P<token>[^/]+)/(?P<digest>[0-9a-f]{64})/(?P<width>[1-9][0-9]{0,4})\.webp\Z",
        picture,
        name="preview_link_picture",
    ),
    re_path(r"^(?P<token>[^/]+)/\Z", manuscript, name="preview_link"),
    # A link that was cut short or added to on its way. No other handler should learn its token.
    re_path(r"^(?P<token>[^/]+)", manuscript),
]

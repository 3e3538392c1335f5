"""Pages that list articles."""

from typing import Any

from django.http import HttpResponse

from editorial.models import Publication
from editorial.public import paging, queries
from editorial.public.masthead import Masthead
from editorial.public.paging import ListPage
from editorial.public.responses import page
from editorial.public.views import route


@route(*paging.PARAMETERS)
def archive(masthead: Masthead, **place: Any) -> HttpResponse:
    return _list(masthead, "archive.html", queries.stories().page(**place), "/archive/")


@route(*paging.PARAMETERS)
def corrections(masthead: Masthead, **place: Any) -> HttpResponse:
    list_page = queries.noticed(Publication.objects.corrections).page(**place)
    return _list(masthead, "corrections.html", list_page, "/corrections/")


def _list(
    masthead: Masthead, template: str, list_page: ListPage, path: str, **context: Any
) -> HttpResponse:
    # Later pages shift as stories arrive, so search engines are left to the sitemaps.
    noindex = bool(list_page.newer) or any(item.synthetic for item in list_page.items)
    return page(masthead, template, list_page=list_page, path=path, noindex=noindex, **context)

"""The readers' search."""

from functools import cache
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.lookups import In
from django.http import HttpResponse

from editorial.database.prepared import Placeholder, prepared
from editorial.models import Publication
from editorial.public import responses
from editorial.public.language import _
from editorial.public.masthead import Masthead
from editorial.public.paging import SIZE, ListPage, page_number
from editorial.public.problems import NotFound, RequestProblem
from editorial.public.queries import public_by_id
from editorial.public.stories import HEADLINE, Story
from editorial.public.views import route
from editorial.search import fulltext

LONGEST_QUERY = 200
MOST_RESULTS = 200


@route("q", "page")
def results(masthead: Masthead, q: str, page: str) -> HttpResponse:
    if len(q) > LONGEST_QUERY:
        raise RequestProblem(
            _("A search can be %(most)s characters long at most.") % {"most": LONGEST_QUERY}
        )
    number = page_number(page)
    found = _ranked(q) if q else []
    shown = found[(number - 1) * SIZE : min(number * SIZE, MOST_RESULTS)]
    if number > 1 and not shown:
        raise NotFound
    count = min(len(found), MOST_RESULTS)
    list_page = ListPage(
        _stories(shown),
        newer=f"?{urlencode({'q': q, 'page': number - 1})}" if number > 1 else "",
        older=f"?{urlencode({'q': q, 'page': number + 1})}" if number * SIZE < count else "",
    )
    more = len(found) > count
    return responses.page(
        masthead, "search.html", list_page=list_page, path="/search/", q=q, count=count, more=more
    )


def _ranked(query: str) -> list[int]:
    """The manuscripts whose headlines match, then the rest, each newest first."""
    public = _public_words(settings.PORTAL_SHOW_SYNTHETIC)
    found = fulltext.newest(query, public, MOST_RESULTS + 1, headlines=True)
    if len(found) <= MOST_RESULTS:
        found += fulltext.newest(query, public, MOST_RESULTS + 1)
    return list(dict.fromkeys(found))


@cache
def _public_words(_show_synthetic: bool) -> fulltext.Sql:
    rows = public_by_id().values(words_id=F("manuscript"), dated=F("published_at"))
    return rows.query.sql_with_params()


def _stories(manuscripts: list[int]) -> list[Story]:
    rows = {id: row for id, *row in _rows(*manuscripts)} if manuscripts else {}
    return [Story.of(rows[id]) for id in manuscripts if id in rows]


@prepared
def _rows(*manuscripts: Placeholder) -> QuerySet[Publication, Any]:
    shown = public_by_id().filter(In(F("manuscript"), manuscripts))
    return shown.values_list("manuscript", *HEADLINE)

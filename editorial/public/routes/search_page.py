"""The readers' search."""

import re
from collections.abc import Iterator
from functools import cache
from html import escape
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import F, QuerySet
from django.db.models.lookups import In
from django.http import HttpResponse

from editorial.database.prepared import Placeholder, prepared
from editorial.models import Publication
from editorial.public import responses, stories_of_searched_topic
from editorial.public.language import _
from editorial.public.masthead import Masthead
from editorial.public.paging import SIZE, ListPage, page_number
from editorial.public.problems import NotFound, RequestProblem
from editorial.public.queries import public_by_id
from editorial.public.stories import HEADLINE, Story
from editorial.public.views import route
from editorial.search import fulltext
from editorial.search.passages import PassageFinder
from editorial.search.query import Query, parse

LONGEST_QUERY = 200
MOST_RESULTS = 200
END_OF_BLOCK = re.compile("</(?:p|h[2-6]|li|figure|table)>")


@route("q", "page")
def results(masthead: Masthead, q: str, page: str) -> HttpResponse:
    if len(q) > LONGEST_QUERY:
        raise RequestProblem(
            _("A search can be %(most)s characters long at most.") % {"most": LONGEST_QUERY}
        )
    number = page_number(page)
    query = parse(q, masthead.language)
    found = _ranked(query) if query else []
    if query and len(found) <= MOST_RESULTS:
        found = list(dict.fromkeys(found + stories_of_searched_topic.manuscripts(masthead, q)))
    shown = found[(number - 1) * SIZE : min(number * SIZE, MOST_RESULTS)]
    if number > 1 and not shown:
        raise NotFound
    count = min(len(found), MOST_RESULTS)
    stories, finder = _stories(shown), PassageFinder(query)
    list_page = ListPage(
        [story for story, _body in stories],
        newer=f"?{urlencode({'q': q, 'page': number - 1})}" if number > 1 else "",
        older=f"?{urlencode({'q': q, 'page': number + 1})}" if number * SIZE < count else "",
    )
    more = len(found) > count
    return responses.page(
        masthead,
        "search.html",
        list_page=list_page,
        path="/search/",
        q=q,
        count=count,
        more=more,
        passages={story.key: finder.find(_texts(story, body)) for story, body in stories},
    )


def _ranked(query: Query) -> list[int]:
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


def _stories(manuscripts: list[int]) -> list[tuple[Story, str]]:
    """Each with its body."""
    rows = _rows(*manuscripts) if manuscripts else []
    stories = {id: (Story.of(row), body) for id, body, *row in rows}
    return [stories[id] for id in manuscripts if id in stories]


def _texts(story: Story, body: str) -> Iterator[str]:
    """The HTML that a passage may come from. The headline is shown anyway."""
    yield escape(story.summary, quote=False)
    yield from END_OF_BLOCK.split(body)
    names = [story.byline, *(link.name for link in (*story.author_links, *story.topics))]
    yield escape(" · ".join(filter(None, names)), quote=False)


@prepared
def _rows(*manuscripts: Placeholder) -> QuerySet[Publication, Any]:
    shown = public_by_id().filter(In(F("manuscript"), manuscripts))
    return shown.values_list("manuscript", "manuscript__body", *HEADLINE)

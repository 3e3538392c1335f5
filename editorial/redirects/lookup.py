"""What readers get at an old address."""

import re
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.utils.encoding import iri_to_uri

from editorial.database.prepared import Placeholder, prepared
from editorial.models import Topic
from editorial.public import queries
from editorial.public.masthead import Masthead
from editorial.public.notices import Notice
from editorial.public.problems import NotFound
from editorial.public.routes import articles
from editorial.publishing import topics
from editorial.redirects import addresses
from editorial.redirects.models import Redirect
from editorial.vocabulary import Kind

# What WordPress and Ghost put after the address of a post or a list.
_ENDING = re.compile(
    r"(?<=.)/(page/\d+|[2-9]|amp|embed|comment-page-\d+|(?P<feed>feed(/atom|/rss2?)?|rss))$"
)


class Destination(NamedTuple):
    article_id: int | None
    key: str | None  # That article's.
    topic: str
    other_topic: str
    target: str


def answer(request: HttpRequest, masthead: Masthead) -> HttpResponse:
    """A 301, or what the permalink answers once the story is not public. Else `NotFound`."""
    redirect, is_feed = find(addresses.spelled(request.path, request.GET.dict()))
    if not redirect:
        raise NotFound
    if redirect.key:
        story = articles.find(redirect.key)
        if isinstance(story, Notice):
            return articles.article.function(masthead, Kind.STORY, redirect.key)
        target = story.path + redirect.target
    elif redirect.topic:
        if not (target := topic_path(redirect.topic, redirect.other_topic)):
            raise NotFound
        target += redirect.target or ("rss.xml" if is_feed else "")
    else:
        target = redirect.target
    # A campaign's link keeps its parameters.
    rest = [(name, v) for name, v in request.GET.lists() if name not in addresses.PARAMETERS]
    if rest and not {"?", "#"} & set(target):
        target += f"?{urlencode(rest, doseq=True)}"
    return HttpResponsePermanentRedirect(iri_to_uri(target))


def find(address: str) -> tuple[Destination | None, bool]:
    """Where this normal address leads, and whether a feed of that is meant."""
    digests = list(map(addresses.digest, spellings(address)))
    found = {digest: Destination(*rest) for digest, *rest in _with_digests(*digests)}
    ending = _ENDING.search(address.partition("?")[0])
    return next(filter(None, map(found.get, digests)), None), bool(ending and ending["feed"])


def spellings(address: str) -> list[str]:
    """The old addresses that answer for this normal one, the best first."""
    path = address.partition("?")[0]
    return list(dict.fromkeys([address, path, _ENDING.sub("", path)]))


def topic_path(*identities: str) -> str:
    """Of the first of these topics that has a public story. Else empty."""
    for identity in filter(None, identities):
        for kind, slug in _topics_with(identity):
            if found := queries.topic(kind, slug):
                return found.path
    return ""


@prepared
def _with_digests(*digests: Placeholder) -> QuerySet[Any, Any]:
    found = Redirect.objects.filter(digest__in=digests)
    return found.values_list("digest", "article", "article__key", "topic", "other_topic", "target")


@prepared
def _topics_with(identity: Placeholder) -> QuerySet[Any, Any]:
    return Topic.objects.filter(identity=identity).values_list(*topics.SHOWN[:2])

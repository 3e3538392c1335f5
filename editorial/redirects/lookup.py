"""What readers get at an old address."""

import re
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect
from django.utils.encoding import iri_to_uri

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
_ENDING = re.compile(r"(?<=.)/(page/\d+|[2-9]|amp|embed|comment-page-\d+|(?P<feed>feed|rss))$")


def answer(request: HttpRequest, masthead: Masthead) -> HttpResponse:
    """A 301, or what the permalink answers once the story is not public. Else `NotFound`."""
    redirect, is_feed = find(addresses.spelled(request.path, request.GET.dict()))
    if not redirect:
        raise NotFound
    if redirect.article:
        story = articles.find(redirect.article.key)
        if isinstance(story, Notice):
            return articles.article.function(masthead, Kind.STORY, redirect.article.key)
        target = story.path + redirect.target
    elif redirect.topic:
        if not (target := topic_path(redirect)):
            raise NotFound
        target += redirect.target or ("rss.xml" if is_feed else "")
    else:
        target = redirect.target
    # A campaign's link keeps its parameters.
    rest = [(name, v) for name, v in request.GET.lists() if name not in addresses.PARAMETERS]
    if rest and not {"?", "#"} & set(target):
        target += f"?{urlencode(rest, doseq=True)}"
    return HttpResponsePermanentRedirect(iri_to_uri(target))


def find(address: str) -> tuple[Redirect | None, bool]:
    """The redirect for this normal address, and whether a feed of its target is meant."""
    path = address.partition("?")[0]
    ending = _ENDING.search(path)
    spellings = dict.fromkeys([address, path, *([path[: ending.start()]] if ending else [])])
    digests = [addresses.digest(spelling) for spelling in spellings]
    found = Redirect.objects.filter(digest__in=digests).select_related("article")
    best = min(found, key=lambda redirect: digests.index(redirect.digest), default=None)
    return best, bool(ending and ending["feed"])


def topic_path(redirect: Redirect) -> str:
    """Empty while the topic has no public story."""
    for identity in filter(None, [redirect.topic, redirect.other_topic]):
        for kind, slug in Topic.objects.filter(identity=identity).values_list(*topics.SHOWN[:2]):
            if found := queries.topic(kind, slug):
                return found.path
    return ""

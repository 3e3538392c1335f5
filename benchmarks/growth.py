"""What a larger archive costs: the time to render each page, and memory after a crawl."""

import time
from functools import partial

import uvloop

from benchmarks import corpus
from benchmarks.client import each_once
from benchmarks.load import in_turns
from tests.lines import Target, lines

ROUNDS = 25
COMMON_SEARCH = "search, a common word"
SITEMAP_FILE = "sitemap file"  # It holds up to 50,000 articles, so it grows with the archive.
# The longer import saw more of the other feed's withdrawals, and each notice is in some pages.
WITHDRAW_THE_REST = """
from django.contrib.auth.models import User
from editorial.decisions import verbs
from editorial.models import Article
from tests.newsroom import decide
editor = User.objects.create_superuser("evening-up")
for article in Article.objects.filter(source="other").exclude(state="withdrawn"):
    decide(verbs.withdraw, article, editor, note="The result could not be confirmed.")
assert not Article.objects.filter(source="other").exclude(state="withdrawn").exists()
"""


def pages(portal):
    """One page of each sort."""
    middle = portal.articles[len(portal.articles) // 2]
    _, early = portal.stories[50]
    player, competition = (next(t for t in _topics(portal) if kind in t) for kind in ("pl", "comp"))
    lists = {
        "front page": "/",
        "archive, page 2": "/archive/?page=2",
        "archive, its far end": f"/archive/?before={early}",
        "player": player,
        "competition": competition,
        COMMON_SEARCH: portal.search + corpus.COMMON_WORD,
    }
    return {name: Target(path, portal.link) for name, path in lists.items()} | {
        "article": middle,
        "record": Target(f"{middle.path}record/", middle.path),
        "search, a rare word": Target(portal.search + middle.words, middle.path),
        "corrections": Target("/corrections/", "Corrections"),
        "feed": Target("/atom.xml", "<entry"),
        "API": Target("/api/v1/articles/", "/articles/"),
        "API, its far end": Target(f"/api/v1/articles/?before={early}", "/articles/"),
        "sitemap index": Target("/sitemap.xml", "<sitemap>"),
        SITEMAP_FILE: Target("/sitemap-1.xml", "<url>"),
        "news sitemap": Target("/sitemap-news.xml", "<urlset"),
    }


def compare(table, small, large):
    """Both portals are being served. Every request finds the memory empty."""

    async def milliseconds(portal, target):
        portal.forget_pages()
        async with lines(portal.running.port) as [line]:
            await line.check(Target("/robots.txt", "Sitemap"))
            began = time.perf_counter()
            await line.check(target)
            return (time.perf_counter() - began) * 1000

    def once(portal, target):
        return uvloop.run(milliseconds(portal, target))

    for portal in small, large:
        portal.node.python(WITHDRAW_THE_REST)
    targets, ratios, details = {small: pages(small), large: pages(large)}, {}, []
    for name in targets[small]:
        took = in_turns(
            {each: partial(once, each, targets[each][name]) for each in targets}, ROUNDS
        )
        ratios[name] = took[large] / took[small]
        details.append(f"{name} {took[small]:.1f} and {took[large]:.1f}")
    work = f"{len(large.articles):,} articles against {len(small.articles):,}"
    table.note(f"{work}, {small.name}, ms to render at each size: {'; '.join(details)}.")
    search, sitemap = ratios.pop(COMMON_SEARCH), ratios.pop(SITEMAP_FILE)
    worst = max(ratios, key=ratios.get)
    figure = f"{ratios[worst]:.2f}x ({worst})"
    table.verdict(work, "no page over 1.5x slower", small.name, figure, met=ratios[worst] <= 1.5)
    table.verdict(work, "nor a sitemap file", small.name, f"{sitemap:.2f}x", met=sitemap <= 1.5)
    table.verdict(work, "common search within 3x", small.name, f"{search:.2f}x", met=search <= 3)


def crawl(table, portal, server):
    records = [Target(f"{article.path}record/", article.path) for article in portal.articles]
    archive = [f"/archive/?before={key}" for _, key in portal.stories[20::20]]
    lists = [Target(path, portal.link) for path in [*archive, *_topics(portal)]]
    everything = [*portal.articles, *records, *lists, *pages(portal).values()]
    each_once(server.port, everything)
    portal.sitemap(server.port)
    used = server.megabytes()
    figure = f"{used:.0f} MB ({server.megabytes('rss'):.0f} as RSS)"
    work = f"Memory after a crawl of {len(portal.articles):,} articles"
    table.verdict(work, "under 500 MB", portal.name, figure, met=used < 500)


def _topics(portal):
    topics = portal.sql(
        "SELECT topic FROM editorial_listing GROUP BY topic HAVING count(*) > 1 ORDER BY topic"
    )
    return [f"/{topic.replace('/', 's/')}/" for (topic,) in topics]

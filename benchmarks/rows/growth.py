"""What a larger archive costs: the time to render each page."""

import time
from functools import partial

import uvloop

from benchmarks import corpus
from benchmarks.load import in_turns
from tests.lines import Target, lines

ROUNDS = 25


def measure(sites):
    smaller = sites.imports(sites.options.articles, withdrawing=True)
    for small, large in zip(smaller, sites.large_portals, strict=True):
        for portal in small, large:
            sites.server(portal)
            # The longer import saw more withdrawals, and each one's notice is in some pages.
            portal.withdraw(source="other")
        _compare(sites.table, small, large)
        sites.stop_servers()


def _pages(portal):
    """One page of each sort."""
    middle = portal.articles[len(portal.articles) // 2]
    _, middle_key = portal.stories[len(portal.articles) // 2]
    _, early = portal.stories[50]
    player, competition = (next(t for t in portal.topics() if kind in t) for kind in ("pl", "comp"))
    lists = {
        "front page": "/",
        "archive, page 2": "/archive/?page=2",
        "archive, its far end": f"/archive/?before={early}",
        "player": player,
        "competition": competition,
        "sections": "/sections/",
        "section": "/sections/tennis/",
        "search, a common word": portal.search + corpus.COMMON_WORD,
    }
    return {name: Target(path, portal.link) for name, path in lists.items()} | {
        "article": middle,
        "record": Target(f"{middle.path}record/", middle.path),
        "search, a rare word": Target(portal.search + middle.words, middle.path),
        "manuscript.json": Target(f"/articles/{middle_key}/manuscript.json", middle.words),
        "corrections": Target("/corrections/", "Corrections"),
        "feed": Target("/atom.xml", "<entry"),
        "API": Target("/api/v1/articles/", "/articles/"),
        "API, its far end": Target(f"/api/v1/articles/?before={early}", "/articles/"),
        "API, one section": Target("/api/v1/articles/?section=tennis", "/articles/"),
        "sitemap index": Target("/sitemap.xml", "<sitemap>"),
        "sitemap file": Target("/sitemap-1.xml", "<url>"),
        "news sitemap": Target("/sitemap-news.xml", "<urlset"),
    }


def _compare(table, small, large):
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

    targets, ratios, details = {small: _pages(small), large: _pages(large)}, {}, []
    for name in targets[small]:
        took = in_turns(
            {each: partial(once, each, targets[each][name]) for each in targets}, ROUNDS
        )
        ratios[name] = took[large] / took[small]
        details.append(f"{name} {took[small]:.1f} and {took[large]:.1f}")
    work = f"Any page at {len(large.articles):,} articles against {len(small.articles):,}"
    table.note(f"{work}, {small.name}, ms to render at each size: {'; '.join(details)}.")
    worst = sorted(ratios, key=ratios.get, reverse=True)
    named = [name for name in worst if ratios[name] > 1.5] or worst[:1]
    figure = "; ".join(f"{ratios[name]:.2f}x ({name})" for name in named)
    table.verdict(work, "1.5x", small.name, figure, met=ratios[worst[0]] <= 1.5)

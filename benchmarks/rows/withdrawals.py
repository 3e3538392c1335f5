"""Whether readers still get words after they are taken down."""

import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import uvloop

from benchmarks.load import warm
from tests.lines import CONNECTIONS, lines
from tests.processes import Node
from tests.race import race

WITHDRAWALS = 200


def staleness(sites):
    """All at once, so that the wait for those that never drop the page is spent only once."""

    def seconds_stale(site, server):
        article, last_seen = site.articles[0], 0
        warm(server, [article])
        site.unpublish(article)
        began = time.monotonic()
        while last_seen < bound and uvloop.run(_is_served(server.port, article)):
            last_seen = time.monotonic() - began
            time.sleep(0.25)
        return last_seen

    bound, portals = sites.options.wait, sites.portals
    caches = [sites.peer(name, cached=True) for name in ("wordpress", "wagtail")]
    servers = {site: sites.server(site) for site in [*portals, *filter(None, caches)]}
    with ThreadPoolExecutor(len(servers)) as pool:
        results = dict(
            zip(servers, pool.map(seconds_stale, servers, servers.values()), strict=True)
        )
    work = "An article is served after it is unpublished"
    for site, seconds in results.items():
        figure = f"for {seconds:.1f} s" if seconds else "never"
        if site in portals:
            sites.table.verdict(work, "never", site.name, figure, met=not seconds)
        else:
            ending = f"still after {bound} s, when the wait ended" if seconds >= bound else figure
            sites.table.note(f"{work}, by {site.name}: {ending}.")


def races(sites):
    """On all the databases at once, each with its readers in a process of their own."""
    portals, requests = sites.portals, sites.options.race
    sites.stop_servers()
    ports = {portal: sites.server(portal).port for portal in portals}
    size = {"requests": requests, "withdrawals": min(WITHDRAWALS, max(requests // 1000, 4))}
    with ProcessPoolExecutor(len(portals), get_context("spawn")) as pool:
        running = {
            portal: pool.submit(
                race, Node(portal.node.folder, **portal.node.settings), port, **size
            )
            for portal, port in ports.items()
        }
    for portal, result in running.items():
        tally = result.result()
        assert not tally.blind, f"No reader saw a public story in {tally.blind}."
        figure = f"{len(tally.stale)} in {tally.requests:,}, with {tally.withdrawals} withdrawals"
        if tally.stale:
            sites.table.note(f"Stale on {portal.name}: {', '.join(sorted(set(tally.stale)))}.")
        work, met = "Withdrawn words after the commit", not tally.stale and tally.requests >= 10**6
        sites.table.verdict(work, "0 in a million", portal.name, figure, met=met)


async def _is_served(port, article):
    """By any worker."""
    async with lines(port, CONNECTIONS) as opened:
        replies = [await line.get(article.path) for line in opened]
    assert all(reply.status in (200, 404, 410) for reply in replies)
    return any(article.words.encode() in reply.body for reply in replies)

"""Pages that everybody asks for at once, against the peers' caches and a bare server."""

from contextlib import ExitStack
from functools import partial

from benchmarks import servers
from benchmarks.client import fetch
from benchmarks.load import hammer, in_turns, warm
from benchmarks.peers.wagtail import CACHED_WAGTAIL
from benchmarks.peers.wordpress import BEHIND_NGINX
from benchmarks.portals import POSTGRESQL, SQLITE
from benchmarks.table import times
from tests.lines import Target

PAGES = {
    "Hot article": lambda site: site.articles[-1],
    "Front page": lambda site: Target("/", site.articles[-1].path),
    "Feed": lambda site: Target(site.feed, site.articles[-1].path),
}
ENCODINGS = {"gzip": "with gzip", "identity": "without gzip"}
LEAST = {BEHIND_NGINX: {SQLITE: 1, POSTGRESQL: 0.7}, CACHED_WAGTAIL: {SQLITE: 8, POSTGRESQL: 6}}


def measure(sites):
    portals, nginx = sites.portals, sites.peer("wordpress", cached=True)
    # Wagtail compresses nothing, so it is asked only once.
    rivals = {"gzip": [nginx, sites.peer("wagtail", cached=True)], "identity": [nginx]}
    for encoding, label in ENCODINGS.items():
        peers, results = list(filter(None, rivals[encoding])), []
        for page, pick in PAGES.items():
            targets = [(sites.server(site), pick(site)) for site in portals + peers]
            results.append(_rates(sites, f"{page}, {label}", targets, encoding))
        for peer in peers:
            for portal in portals:
                ratios = [each[portal.name] / each[peer.name] for each in results]
                work = f"Hot article; front page; feed, {label}"
                sites.table.ratio(work, portal.name, *ratios, least=LEAST[peer.name], of=peer.name)
    _against_bare_server(sites)


def _against_bare_server(sites):
    ours = [(sites.server(portal), portal.articles[-1]) for portal in sites.portals]
    [page] = fetch(ours[0][0].port, ours[0][1])
    reading = {portal: f"Bare granian, one {portal.name} read" for portal in sites.portals}
    starts = [servers.granian("Bare granian", "rsgi", "benchmarks.peers.bare:sending")] + [
        servers.granian(
            name, "rsgi", "benchmarks.peers.bare:reading", BARE_DATABASE=portal.database
        )
        for portal, name in reading.items()
    ]
    with ExitStack() as stack:
        bare = [(stack.enter_context(each), Target(f"/{len(page.wire)}", ".")) for each in starts]
        rates = _rates(sites, "As many bytes as the hot article", ours + bare, "gzip")
    for portal, name in reading.items():
        ratio = times(rates[portal.name] / rates[name])
        sites.table.note(f"Hot article, {portal.name}: {ratio} bare granian with one read.")


def _rates(sites, work, targets, encoding):
    """Requests a second, by each server's name."""
    loads = {}
    for server, target in targets:
        warm(server, [target], encoding)
        loads[server.name] = partial(hammer, server, [target], sites.options.seconds, encoding)
    rates = in_turns(loads, sites.options.rounds)
    sites.table.rates(work, rates)
    return {name: rate.per_second for name, rate in rates.items()}

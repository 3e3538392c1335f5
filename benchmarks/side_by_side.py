"""The rows in which servers take turns at the same work. All are up, and one at a time is asked."""

import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import count, islice, product

from benchmarks import corpus, importing
from benchmarks.client import each_once, fetch
from benchmarks.load import hammer, in_turns, warm
from benchmarks.servers import WORKERS, bare
from benchmarks.wagtail import CACHED, Wagtail, default
from ingest.kinds.contentfeed.sandbox.service import FeedService
from tests.equipment import eventually
from tests.lines import Target
from tests.race import race

BARE = "Bare granian"
CHANGES_PER_SECOND = 20
QUIET = "Hot pages, quiet"
# A page of the feed is one commit, and the worker asks once a second.
PAGE_SIZES = {"Hot pages, 20 changes a second": 50, "The same, each its own commit": 1}
SEARCH_PATIENCE = 15


def reading(database):
    return f"{BARE}, one {database} read"


class SideBySide:
    """`sites` and `servers` are by name. A site knows its own addresses."""

    def __init__(self, portals, servers, table, options):
        self.portals, self.servers = portals, servers
        self.sites = {portal.name: portal for portal in portals}
        self.table, self.options = table, options
        self.ours = [portal.name for portal in portals]
        self.theirs = [default(name) for name in self.ours]

    @contextmanager
    def joined_by(self, wagtails):
        with ThreadPoolExecutor() as pool:
            list(pool.map(Wagtail.fill, wagtails))
        self.sites |= {wagtail.name: wagtail for wagtail in wagtails} | {CACHED: wagtails[0]}
        starts = [*map(Wagtail.serving, wagtails), wagtails[0].serving(cached=True), bare(BARE)]
        starts += [bare(reading(portal.name), portal.database) for portal in self.portals]
        with ExitStack() as stack:
            self.servers |= {server.name: server for server in map(stack.enter_context, starts)}
            for name in self.theirs:  # So that its lazy imports are not timed.
                warm(self.servers[name], self.sites[name].articles[:20])
            yield

    def sitemap(self):
        def milliseconds(name):
            if name in self.ours:
                self.sites[name].forget_pages()
            began = time.perf_counter()
            urls = self.sites[name].sitemap(self.servers[name].port)
            took = (time.perf_counter() - began) * 1000
            assert urls >= self.options.articles, f"{name}'s sitemap has only {urls} URLs."
            return took

        work = "Sitemap, first request"
        loads = {name: partial(milliseconds, name) for name in self.ours + self.theirs}
        took = in_turns(loads, self.options.rounds)
        for name in self.ours:
            ratio = took[default(name)] / took[name]
            self.table.ratio(work, name, ratio, least=10, of="default Wagtail")
        self.table.note(f"{work}: {', '.join(f'{name} {took[name]:,.0f} ms' for name in took)}.")

    def first(self):
        for portal in self.portals:
            portal.forget_pages()
        self._never_asked("An article's first request", lambda site: _shuffled(site.articles), 10)

    def search(self):
        def rare(site):
            return [Target(site.search + word, path) for path, word in _shuffled(site.articles)]

        def common(site):
            # Case and trailing spaces make each a new address, with the same work behind it.
            word = corpus.COMMON_WORD
            cases = list(map("".join, product(*zip(word, word.upper(), strict=True))))
            return (
                Target(site.search + case + "+" * spaces, site.link)
                for spaces in count()
                for case in cases
            )

        self._never_asked("Search, a rare word", rare, 5)
        silent = [name for name in self.theirs if not self._answers_common_search(name)]
        self._never_asked("Search, a common word", common, 5, silent)

    def hot(self):
        for work, pick in HOT_PAGES.items():
            targets = {
                name: [pick(self.sites[name])] for name in [*self.ours, *self.theirs, CACHED]
            }
            [ours] = fetch(self.servers[self.ours[0]].port, *targets[self.ours[0]])
            for name in BARE, *map(reading, self.ours):
                targets[name] = [Target(f"/{len(ours.wire)}", ".")]
            rates = self._steady(work, targets)
            for name in self.ours:
                self._against_cached(work, rates, name)
                bare = rates[name].per_second / rates[reading(name)].per_second
                self.table.ratio(work, name, bare, least=0.5, of="bare granian with one read")

    def random(self):
        work = "Articles at random, warm"
        rates = self._steady(
            work, {name: self.sites[name].articles for name in [*self.ours, CACHED]}
        )
        for name in self.ours:
            self._against_cached(work, rates, name)

    def changes(self):
        for portal in self.portals:
            with FeedService(organization="org_wire", feed="feed_wire") as wire:
                corpus.connect(portal.node, wire, "wire", every=1)
                portal.node.run("sync", "wire")
                self._under_changes(portal, wire)
                importing.retire(portal.node, "wire")

    def race(self):
        for portal in self.portals:
            port = self.servers[portal.name].port
            tally = race(portal.node, port, requests=self.options.race, withdrawals=200)
            assert tally.shown, "No reader saw a story while it was public."
            figure = f"{len(tally.stale)} in {tally.requests:,}, {tally.withdrawals} withdrawals"
            work = "Withdrawn words after the commit"
            met = not tally.stale and tally.requests >= 10**6
            self.table.verdict(work, "0 in a million", portal.name, figure, met=met)

    def _under_changes(self, portal, wire):
        targets = [portal.articles[-1], Target("/", portal.link), Target("/atom.xml", "<entry")]
        quiet = partial(hammer, self.servers[portal.name], targets, self.options.seconds * 2)
        arrivals = {work: [] for work in PAGE_SIZES}

        def busy(work):
            wire.page_size = PAGE_SIZES[work]
            with _changing(wire, portal, arrivals[work]):
                return quiet()

        loads = {QUIET: quiet} | {work: partial(busy, work) for work in PAGE_SIZES}
        rates = in_turns(loads, self.options.rounds)
        for work, rate in rates.items():
            self.table.rates(work, {portal.name: rate}, self.servers)
        for work in PAGE_SIZES:
            kept = rates[work].per_second / rates[QUIET].per_second
            arrived = statistics.mean(arrivals[work])
            figure = f"{kept:.0%}, with {arrived:.0f} arriving"
            met = kept >= 0.7 and arrived >= 0.9 * CHANGES_PER_SECOND
            self.table.verdict(work, "70% of the quiet rate", portal.name, figure, met=met)

    def _answers_common_search(self, name):
        """Asked of a spare server, since one that does not answer stays busy."""
        site = self.sites[name]
        target = Target(site.search + corpus.COMMON_WORD, site.link)
        with site.serving() as spare, suppress(TimeoutError):
            return fetch(spare.port, target, patience=SEARCH_PATIENCE)
        self.table.note(f"{name}: no answer to one common search in {SEARCH_PATIENCE} seconds.")
        return None

    def _never_asked(self, work, targets_of, least, silent=()):
        def load(name):
            left = iter(targets_of(self.sites[name]))
            share = self.options.articles // self.options.rounds
            port, seconds = self.servers[name].port, self.options.seconds
            return lambda: each_once(port, islice(left, share), seconds=seconds)

        loads = {name: load(name) for name in self.ours + self.theirs if name not in silent}
        rates = in_turns(loads, self.options.rounds)
        self.table.rates(work, rates, self.servers)
        for name, peer in zip(self.ours, self.theirs, strict=True):
            theirs = WORKERS / SEARCH_PATIENCE if peer in silent else rates[peer].per_second
            ratio, floor = rates[name].per_second / theirs, peer in silent
            self.table.ratio(work, name, ratio, least=least, of="default Wagtail", floor=floor)

    def _steady(self, work, targets):
        for name in targets:
            warm(self.servers[name], targets[name])
        seconds = self.options.seconds
        loads = {
            name: partial(hammer, self.servers[name], targets[name], seconds) for name in targets
        }
        rates = in_turns(loads, self.options.rounds)
        self.table.rates(work, rates, self.servers)
        return rates

    def _against_cached(self, work, rates, name):
        ratio = rates[name].per_second / rates[CACHED].per_second
        self.table.ratio(work, name, ratio, least=2, of="cached Wagtail")


HOT_PAGES = {
    "One hot article": lambda site: site.articles[-1],
    "The front page": lambda site: Target("/", site.articles[-1].path),
    "A feed": lambda site: Target("/atom.xml", site.articles[-1].path),
}


def _shuffled(targets):
    return random.Random(0).sample(targets, len(targets))


@contextmanager
def _changing(wire, portal, arrivals):
    """The feed publishes, corrects and retracts, and `arrivals` gets the portal's rate."""
    done, newsroom = threading.Event(), wire.newsroom

    def changes():
        while True:
            yield (story := newsroom.publish())
            yield newsroom.correct(story.id)
            yield newsroom.publish()
            yield newsroom.retract(story.id)

    def change():
        began = time.monotonic()
        for number, _ in enumerate(changes(), 1):
            if done.wait(began + number / CHANGES_PER_SECOND - time.monotonic()):
                return

    def stored():
        """Each change brings one decision."""
        return portal.sql("SELECT max(id) FROM editorial_decision")[0][0]

    first, issued = stored(), len(newsroom.journal.entries)
    (thread := threading.Thread(target=change)).start()
    began = time.monotonic()
    try:
        eventually(lambda: stored() > first)
        yield
        due = len(newsroom.journal.entries) - issued
        eventually(lambda: stored() - first >= due)
        arrivals.append((stored() - first) / (time.monotonic() - began))
    finally:
        done.set()
        thread.join()
    eventually(lambda: stored() - first >= len(newsroom.journal.entries) - issued)

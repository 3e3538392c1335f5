"""Hot pages while a feed publishes, corrects and retracts."""

import statistics
import threading
import time
from contextlib import contextmanager
from functools import partial

from benchmarks import corpus
from benchmarks.load import hammer, in_turns, warm
from ingest.kinds.contentfeed.sandbox.service import FeedService
from tests.equipment import eventually
from tests.lines import Target

CHANGES_PER_SECOND = 20
LAG = 3  # Seconds. A portal that is further behind is not keeping up, and its rate shows that.
PATIENCE = 300
QUIET, BUSY = "Hot pages, quiet", "Hot pages while 20 changes a second each commit alone"


def measure(sites):
    for portal in sites.portals:
        with FeedService(organization="org_wire", feed="feed_wire") as wire:
            wire.page_size = 1  # A page of the feed is one commit.
            corpus.connect(portal.node, wire, "wire", every=1)
            portal.node.run("sync", "wire")
            _compare(sites, portal, wire)
            portal.retire("wire")


def _compare(sites, portal, wire):
    server, arrivals = sites.server(portal), []
    targets = [portal.articles[-1], Target("/", portal.link), Target(portal.feed, "<entry")]
    warm(server, targets)
    quiet = partial(hammer, server, targets, sites.options.seconds * 2)

    def busy():
        with _changing(wire, portal, arrivals):
            return quiet()

    rates = in_turns({QUIET: quiet, BUSY: busy}, sites.options.rounds)
    for work, rate in rates.items():
        sites.table.rates(work, {portal.name: rate})
    kept, arrived = rates[BUSY].per_second / rates[QUIET].per_second, statistics.mean(arrivals)
    figure = f"{kept:.0%}, with {arrived:.0f} arriving"
    met = kept >= 0.8 and arrived >= 0.9 * CHANGES_PER_SECOND
    sites.table.verdict(BUSY, "80% of the quiet rate", portal.name, figure, met=met)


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
        late = time.monotonic() + LAG
        eventually(lambda: stored() - first >= due or time.monotonic() > late)
        arrivals.append((stored() - first) / (time.monotonic() - began))
    finally:
        done.set()
        thread.join()
    eventually(lambda: stored() - first >= len(newsroom.journal.entries) - issued, PATIENCE)

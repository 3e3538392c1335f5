"""A whole feed into public view, by the worker that `serve` starts, while another feed withdraws.

python -m benchmarks --rows import
"""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import NamedTuple

from benchmarks import corpus
from benchmarks.servers import MEGABYTE
from ingest.kinds.contentfeed.sandbox.service import FeedService
from tests.equipment import eventually

PATIENCE = 3600
OTHER_STORIES = 200
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)  # So that they leave the front page to the corpus.
BETWEEN_WITHDRAWALS = 0.7  # Seconds, so that they fall at every point between two polls.


class Import(NamedTuple):
    per_second: float
    worker_megabytes: float  # Resident, at its highest.
    withdrawals: list[float]  # Seconds from the other feed's retraction to the portal's 410.


def measure(portal, service):
    """Import a running feed into an empty portal."""
    articles, node = len(service.newsroom.journal.ids), portal.node
    with FeedService(organization="org_other", feed="feed_other") as other, portal.serving():
        stories = [other.newsroom.publish(at=LONG_AGO).id for _ in range(OTHER_STORIES)]
        corpus.connect(node, other, "other", every=1)
        node.run("sync", "other")
        paths = {article["id"]: article["url"] for article in node.articles()}
        server, finished, peak = portal.running, threading.Event(), 0
        worker = server.child("worker")

        def withdraw_meanwhile():
            waits = []
            for id in stories:
                if finished.wait(BETWEEN_WITHDRAWALS):
                    break
                other.newsroom.retract(id)
                began = time.perf_counter()
                eventually(lambda id=id: server.get(paths[id]).status_code == 410, PATIENCE)
                waits.append(time.perf_counter() - began)
            return waits

        def arrived():
            nonlocal peak
            peak = max(peak, worker.memory_info().rss)
            # The snapshot's last page shows all its stories at once, and changes are asked next.
            return any(request.path.endswith("/items") for request in list(service.requests)[-3:])

        service.requests.clear()
        with ThreadPoolExecutor(1) as pool:
            corpus.connect(node, service)
            eventually(lambda: service.requests)
            began, waits = time.perf_counter(), pool.submit(withdraw_meanwhile)
            try:
                eventually(arrived, PATIENCE)
            finally:
                finished.set()
            seconds = time.perf_counter() - began
        assert len(portal.articles) == articles
        assert portal.articles[-1].words in server.get(portal.articles[-1].path).text
        retire(node, "other")
    return Import(articles / seconds, peak / MEGABYTE, waits.result())


def retire(node, name):
    """So that the worker does not go on polling a feed that has stopped."""
    node.python(
        "from editorial.roles import OPERATOR; from ingest import models;"
        "from ingest.setup import connections;"
        f"connections.retire(connection=models.Connection.objects.get(name={name!r}), by=OPERATOR)"
    )


def report(table, portal, result, peer):
    work = f"Import of {len(portal.articles):,}"
    rate, memory = result.per_second, result.worker_megabytes
    if peer:
        theirs = peer.imports_per_second()
        table.note(f"{peer.name}: creates and publishes {theirs:.1f} articles a second.")
        table.ratio(work, portal.name, rate / theirs, least=50, of="Wagtail's create-and-publish")
    table.verdict(work, "1,000 a second", portal.name, f"{rate:,.0f}", met=rate >= 1000)
    table.verdict(work, "worker under 200 MB", portal.name, f"{memory:.0f} MB", met=memory < 200)
    if waits := result.withdrawals:
        figure = f"{max(waits):.1f} s at worst, of {len(waits)}"
        target = "another feed's withdrawal in 10 s"
        table.verdict(work, target, portal.name, figure, met=max(waits) <= 10)

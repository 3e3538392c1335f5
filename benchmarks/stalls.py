"""How long a retraction takes to reach readers while something stands still.

    python -m benchmarks.stalls --hanging 200

The feed is polled five times a second. --servers runs it on a PostgreSQL and a Redis of its own.
"""

import argparse
import signal
import statistics
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil

from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.network.http import TOTAL_SECONDS
from tests.equipment import eventually, free_port, listening, own_postgres
from tests.portal.serving.test_stalls import CONNECTS, FREEZES, running
from tests.processes import Node


class RetractionTimer:
    def __init__(self, node, wire):
        self.wire = wire
        self.stories = [wire.newsroom.publish() for _ in range(150)]
        node.follow(wire)
        self.server = node.serve()
        eventually(lambda: len(node.articles()) == len(self.stories))
        self.paths = {article["id"]: article["url"] for article in node.articles()}

    def retraction(self):
        story = self.stories.pop()
        assert self.server.get(self.paths[story.id]).status_code == 200
        began = time.monotonic()
        self.wire.newsroom.retract(story.id)
        eventually(lambda: self.server.get(self.paths[story.id]).status_code == 410)
        return time.monotonic() - began

    def report(self, condition, seconds):
        """Retract one story after another for this long, and at least one."""
        end, times = time.monotonic() + seconds, [self.retraction()]
        while time.monotonic() < end and self.stories:
            times.append(self.retraction())
        median, slowest = statistics.median(times), max(times)
        print(f"| {condition} | {len(times)} | {median:.1f} s | {slowest:.1f} s |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hanging", type=int, default=200, help="connections (%(default)s)")
    parser.add_argument("--servers", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        enter, settings = stack.enter_context, {"PORTAL_WEB_PROCESSES": "1"}
        folder = Path(enter(tempfile.TemporaryDirectory()))
        if options.servers:
            port = free_port()
            command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
            redis = enter(subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL))
            stack.callback(redis.kill)
            eventually(lambda: listening(port))
            settings["REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
            settings["DATABASE_URL"] = enter(own_postgres(fsync=True))
        wire, hanging = enter(FeedService()), enter(FeedService())
        node = Node(folder / "node", **settings)
        stack.callback(node.close)
        timer = RetractionTimer(node, wire)

        print("| While | Retractions | Median | Slowest |\n|---|---|---|---|")
        timer.report("All is well", 5)
        with running(node, FREEZES):
            timer.report("A frozen process holds every lock", 0)
        if options.servers:
            redis.send_signal(signal.SIGSTOP)
            timer.report("Redis does not answer", 8)
            redis.send_signal(signal.SIGCONT)
        hanging.hang(times=10**6)
        node.python(CONNECTS.format(count=options.hanging, url=hanging.url))
        # Long enough for them all to time out, and to be tried again.
        timer.report(f"{options.hanging} other connections hang", 2.5 * TOTAL_SECONDS)
        memory = psutil.Process(timer.server.child("worker").pid).memory_info().rss
        print(f"\nThe worker then takes {memory / 2**20:.0f} MB.")


if __name__ == "__main__":
    main()

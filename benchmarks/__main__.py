"""Imprimatur beside Wagtail and bare granian, on the same corpus, cores and number of workers."""

import argparse
import os
import platform
import shutil
import sys
import tempfile
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path

from benchmarks import corpus, growth, importing, servers, wagtail
from benchmarks.portals import Portal
from benchmarks.side_by_side import SideBySide
from benchmarks.table import Table, tell
from tests.equipment import own_postgres

# In the order in which they run: first those that need pages never asked for, last those that
# change the corpus.
BESIDE_WAGTAIL = ["sitemap", "first", "search", "hot", "random"]
ROWS = ["import", *BESIDE_WAGTAIL, "growth", "changes", "memory", "race"]
DATABASES = ["sqlite", "postgresql"]


def parse():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, default=ROWS)
    add("--databases", nargs="+", choices=DATABASES, default=DATABASES)
    add("--articles", type=int, default=10_000, help="the corpus (%(default)s)")
    add("--large", type=int, default=100_000, help="the larger corpus (%(default)s); 0 for none")
    add("--seconds", type=int, default=2, help="of each turn (%(default)s)")
    add("--rounds", type=int, default=3, help="of turns; the median counts (%(default)s)")
    add("--race", type=int, default=10**6, help="requests in the race (%(default)s)")
    return parser.parse_args()


class Run(ExitStack):
    def __init__(self, options):
        super().__init__()
        self.options, self.table = options, Table()

    def wanted(self, rows):
        return [row for row in rows if row in self.options.rows]

    def measure(self):
        options, enter = self.options, self.enter_context
        self.folder = Path(enter(tempfile.TemporaryDirectory()))
        self.hosts = [
            enter(own_postgres(fsync=True)) if database == "postgresql" else None
            for database in options.databases
        ]
        feed, peers = corpus.feed(options.articles), []
        if self.wanted(["import", *BESIDE_WAGTAIL]):
            tell("Setting Wagtail up.")
            self.table.note(f"Wagtail {wagtail.install()}.")
            peers = [wagtail.Wagtail(feed, self.folder, host) for host in self.hosts]
        portals = self.imported(feed, peers)
        up = {portal.name: enter(portal.serving()) for portal in portals}
        side_by_side = SideBySide(portals, up, self.table, options)
        if rows := self.wanted(BESIDE_WAGTAIL):
            with side_by_side.joined_by(peers):
                for row in rows:
                    getattr(side_by_side, row)()
        larger = []
        if options.large and self.wanted(["import", "growth", "memory"]):
            larger = self.imported(corpus.feed(options.large))
        for small, large in zip(portals, larger if self.wanted(["growth"]) else [], strict=False):
            with large.serving():
                growth.compare(self.table, small, large)
        if self.wanted(["changes"]):
            side_by_side.changes()
        for large in larger if self.wanted(["memory"]) else []:
            with large.serving() as server:
                growth.crawl(self.table, large, server)
        if self.wanted(["race"]):
            side_by_side.race()

    def imported(self, feed, peers=()):
        portals = [Portal(self.folder, host) for host in self.hosts]
        with feed:
            for portal, peer in zip_longest(portals, peers):
                tell(f"Importing into {portal.name}.")
                result = importing.measure(portal, feed)
                if self.wanted(["import"]):
                    importing.report(self.table, portal, result, peer)
        return portals


def main():
    options = parse()
    if not shutil.which("wrk"):
        sys.exit("Install wrk first: `apt-get install wrk`.")
    with Run(options) as run:
        run.table.note(
            f"{platform.system()} on {platform.machine()}, {servers.WORKERS} cores and workers,"
            f" Python {platform.python_version()}; load {os.getloadavg()[0]:.1f} at the start."
        )
        try:
            run.measure()
        finally:
            print(run.table)


main()

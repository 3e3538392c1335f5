"""The sites that the rows measure. Each is made, loaded and started when a row first needs it."""

import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks import corpus
from benchmarks.peers.ghost import Ghost
from benchmarks.peers.wagtail import Wagtail
from benchmarks.peers.wordpress import WordPress
from benchmarks.portals import POSTGRESQL, Portal
from benchmarks.rows import feed_import
from benchmarks.table import Table, tell
from tests.equipment import own_postgres

PEERS = {"wagtail": Wagtail, "ghost": Ghost, "wordpress": WordPress}


class Sites(ExitStack):
    def __init__(self, options):
        super().__init__()
        self.options, self.table = options, Table()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._imports, self._peers, self._servers = {}, {}, {}
        self._serving = ExitStack()

    def __exit__(self, *failure):
        self.stop_servers()  # Before their databases go.
        return super().__exit__(*failure)

    @property
    def portals(self):
        return list(self.imports(self.options.articles))

    @property
    def large_portals(self):
        return list(self.imports(self.options.large, withdrawing=True))

    def new_portals(self):
        return [Portal(self.folder, self._host(name)) for name in self.options.databases]

    def imports(self, size, *, withdrawing=False):
        """A portal of this size on each database, and how its import went."""
        if (key := (size, withdrawing)) not in self._imports:
            self.stop_servers()
            results = {}
            with corpus.feed(size) as feed:
                for portal in self.new_portals():
                    result = feed_import.fill(portal, feed, withdrawing=withdrawing)
                    results[portal] = result
                    tell(f"{portal.name} imported {size:,}, at {result.per_second:,.0f} a second.")
            self._imports[key] = results
        return self._imports[key]

    def peer(self, name, size=None, **options):
        """None if it is left out of this run."""
        if name not in self.options.peers:
            return None
        size = self.options.articles if size is None else size
        if (key := (name, size, *options.items())) not in self._peers:
            self._peers[key] = PEERS[name](size, self.folder, **options)
        return self._peers[key]

    def wagtail(self, database, size=None):
        return self.peer("wagtail", size, postgres_server=self._host(database))

    def server(self, site):
        """It stays up, and idle, while the others take their turns."""
        if site not in self._servers:
            self._servers[site] = self._serving.enter_context(site.serving())
        return self._servers[site]

    def stop_servers(self):
        self._servers.clear()
        self._serving.close()

    def _host(self, database):
        return self._postgres if database == POSTGRESQL else None

    @cached_property
    def _postgres(self):
        return self.enter_context(own_postgres(fsync=True))

"""Wagtail as `wagtail start` makes it, with the newspaper in wagtail_site/."""

import importlib.metadata
import json
import os
import shutil
import sys
from pathlib import Path

from benchmarks import corpus, servers
from benchmarks.client import fetch
from benchmarks.peers.keeping import kept, run, working_copy
from benchmarks.portals import POSTGRESQL, SQLITE, new_database
from tests.equipment import own_postgres
from tests.lines import Target

CACHED_WAGTAIL = "Wagtail, cached"
GRANIAN = importlib.metadata.version("granian")
TIMED_IMPORTS = 150


def default_wagtail(database):
    return f"Wagtail, {database}"


class Wagtail:
    search = "/search/?query="
    link = 'href="/report-'
    feed = "/atom.xml"

    def __init__(self, size, folder, postgres_server=None, *, cached=False):
        database = POSTGRESQL if postgres_server else SQLITE
        self.name, self._cached = CACHED_WAGTAIL if cached else default_wagtail(database), cached
        self.articles = [Target(f"/report-{n}/", corpus.umpire(n)) for n in range(size)]
        if postgres_server:
            self._database = _restored(_dump(size), postgres_server)
        else:
            self._database = working_copy(_site(size), folder) / "database"

    @staticmethod
    def version():
        return run(_python(), "-c", "import wagtail; print('Wagtail', wagtail.__version__)").strip()

    def serving(self):
        environment = _environment(self._database) | {"PEER_CACHE": "on" * self._cached}
        application = "peer.wsgi:application"
        return servers.granian(self.name, "wsgi", application, python=_python(), **environment)

    def unpublish(self, article):
        slug = article.path.strip("/")
        code = f"from newspaper.models import Report; Report.objects.get(slug={slug!r}).unpublish()"
        _django("shell", "--command", code, on=self._database)

    def sitemap(self, port):
        return fetch(port, Target("/sitemap.xml", "</urlset>"))[0].body.count(b"<url>")

    def imports_per_second(self):
        """Call it on an empty site, which favours Wagtail."""
        return TIMED_IMPORTS / _load("publish", self._database, TIMED_IMPORTS)


def _program():
    def install(folder):
        run(sys.executable, "-m", "venv", folder / "venv")
        run(folder / "venv/bin/pip", "install", "wagtail", "psycopg[binary]", f"granian=={GRANIAN}")
        (folder / "project").mkdir()
        run(folder / "venv/bin/wagtail", "start", "peer", folder / "project")
        for command in ("makemigrations", "newspaper"), ("collectstatic", "--no-input"):
            run(_python(folder), "-m", "django", *command, **_environment(":memory:", folder))

    return kept(f"wagtail/program-granian-{GRANIAN}", install)


def _python(program=None):
    return (program or _program()) / "venv/bin/python"


def _site(size):
    def create(folder):
        _django("migrate", on=folder / "database")

    def pour(folder):
        _load("pour", shutil.copy(_site(0) / "database", folder), size)

    return kept(f"wagtail/site-{size}", pour if size else create)


def _dump(size):
    def save(folder):
        with own_postgres() as server:
            if size:
                _load("pour", database := _restored(_dump(0), server), size)
            else:
                _django("migrate", on=(database := new_database(server)))
            run("pg_dump", "--file", folder / "dump.sql", database)

    return kept(f"wagtail/dump-{size}", save) / "dump.sql"


def _restored(dump, postgres_server):
    database = new_database(postgres_server)
    run("psql", "--set", "ON_ERROR_STOP=1", "--single-transaction", "--file", dump, database)
    run("psql", "--command", "VACUUM ANALYZE", database)  # As autovacuum would within a minute.
    return database


def _load(way, database, size):
    """Returns the seconds spent in loading."""
    reports = json.dumps([report._asdict() for report in corpus.reports(size)])
    command = [_python(), "-m", "newspaper.load", way]
    return float(run(*command, input=reports, **_environment(database)))


def _django(*command, on):
    run(_python(), "-m", "django", *command, **_environment(on))


def _environment(database, program=None):
    path = [(program or _program()) / "project", Path(__file__).with_name("wagtail_site")]
    return {
        "DJANGO_SETTINGS_MODULE": "newspaper.settings",
        "PEER_DATABASE": str(database),
        "PYTHONPATH": os.pathsep.join(map(str, path)),
    }

"""Wagtail as `wagtail start` makes it, with the newspaper in peer/. It lives in .peers/."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import corpus, servers
from benchmarks.client import fetch
from benchmarks.portals import POSTGRESQL, SQLITE, new_database
from tests.lines import Target

PEERS = Path(__file__).with_name(".peers")
PYTHON = PEERS / "venv/bin/python"
PROJECT = PEERS / "project"
EMPTY = PEERS / "empty.sqlite3"
CACHED = "Wagtail, cached"
TIMED_IMPORTS = 150


def default(database):
    return f"Wagtail, {database}"


def install():
    """Returns Wagtail's version."""
    if not PYTHON.exists():
        _run(sys.executable, "-m", "venv", PEERS / "venv")
    granian = f"granian=={importlib.metadata.version('granian')}"
    _run(PYTHON, "-m", "pip", "install", "--quiet", "wagtail", "psycopg[binary]", granian)
    if not PROJECT.exists():
        PROJECT.mkdir()
        _run(PYTHON.with_name("wagtail"), "start", "peer", PROJECT)
    if not EMPTY.exists():
        draft = PEERS / "migrating.sqlite3"
        for command in "makemigrations newspaper", "migrate", "collectstatic --no-input":
            _run(PYTHON, "-m", "django", *command.split(), on=draft)
        draft.rename(EMPTY)
    return _run(PYTHON, "-c", "import wagtail; print(wagtail.__version__)").strip()


class Wagtail:
    search = "/search/?query="
    link = 'href="/report-'

    def __init__(self, service, folder, postgres_server=None):
        self.name = default(POSTGRESQL if postgres_server else SQLITE)
        self._journal = service.newsroom.journal
        size = len(self._journal.ids)
        self.articles = [Target(f"/report-{n}/", corpus.umpire(n)) for n in range(size)]
        if postgres_server:
            self._database = new_database(postgres_server)
            _run(PYTHON, "-m", "django", "migrate", on=self._database)
            self._empty = new_database(postgres_server, like=self._database)
        else:
            self._database, self._empty = (
                shutil.copy(EMPTY, folder / f"wagtail-{name}") for name in ("full", "empty")
            )

    def fill(self):
        self._load("pour", self._database, len(self.articles))

    def imports_per_second(self):
        """Into an empty site, which favours it."""
        size = min(TIMED_IMPORTS, len(self.articles))
        return size / self._load("publish", self._empty, size)

    def serving(self, *, cached=False):
        # Rendering holds the interpreter's lock, so more threads would only take turns.
        options = ["--interface", "wsgi", "--blocking-threads", "1", "peer.wsgi:application"]
        environment = _environment(self._database) | {"PEER_CACHE": "on" * cached}
        name = CACHED if cached else self.name
        return servers.granian(name, *options, python=PYTHON, **environment)

    def sitemap(self, port):
        return fetch(port, Target("/sitemap.xml", "</urlset>"))[0].body.count(b"<url>")

    def _load(self, way, database, size):
        """Returns the seconds spent in loading."""
        heads = (self._journal.heads[id] for id in self._journal.ids[:size])
        reports = json.dumps([json.loads(head.encoded("")) for head in heads])
        return float(_run(PYTHON, "-m", "newspaper.load", way, on=database, input=reports))


def _environment(database):
    return {
        "DJANGO_SETTINGS_MODULE": "newspaper.settings",
        "PEER_DATABASE": str(database),
        "PYTHONPATH": os.pathsep.join(map(str, [PROJECT, Path(__file__).with_name("peer")])),
    }


def _run(*command, on=None, input=None):
    environment = os.environ | (_environment(on) if on else {})
    result = subprocess.run(command, env=environment, input=input, capture_output=True, text=True)
    assert not result.returncode, result.stderr
    return result.stdout

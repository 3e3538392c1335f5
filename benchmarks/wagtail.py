"""Wagtail as `wagtail start` makes it, with the newspaper in peer/. It lives in .peers/."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import corpus, servers
from benchmarks.client import Target, fetch

PEERS = Path(__file__).with_name(".peers")
PYTHON = PEERS / "venv/bin/python"
PROJECT = PEERS / "project"
DEFAULT, CACHED = "default Wagtail", "cached Wagtail"
TIMED_IMPORTS = 150


class Wagtail:
    search = "/search/?query="
    link = 'href="/report-'

    def __init__(self, service):
        """A loaded database is kept for the next run."""
        _install()
        self._journal = service.newsroom.journal
        size = len(self._journal.ids)
        self._database = PEERS / f"{size}.sqlite3"
        if not self._database.exists():
            self._load("pour", draft := PEERS / "loading.sqlite3", size)
            draft.rename(self._database)
        self.articles = [Target(f"/report-{n}/", corpus.umpire(n)) for n in range(size)]

    @property
    def version(self):
        return _run(PYTHON, "-c", "import wagtail; print(wagtail.__version__)").strip()

    def imports_per_second(self):
        """Into an empty site, which favours it."""
        size = min(TIMED_IMPORTS, len(self.articles))
        return size / self._load("publish", PEERS / "importing.sqlite3", size)

    def serving(self, name):
        # One thread a worker is its fastest: see docs/performance.md.
        options = ["--interface", "wsgi", "--blocking-threads", "1", "--backpressure-timeout=10000"]
        environment = _environment(self._database) | {"PEER_CACHE": "on" * (name == CACHED)}
        return servers.granian(
            name, *options, "peer.wsgi:application", python=PYTHON, **environment
        )

    def sitemap(self, port):
        return fetch(port, Target("/sitemap.xml", "</urlset>"))[0].body.count(b"<url>")

    def _load(self, way, database, size):
        """Returns the seconds spent in loading."""
        shutil.copy(PEERS / "empty.sqlite3", database)
        heads = (self._journal.heads[id] for id in self._journal.ids[:size])
        reports = [json.loads(head.encoded("")) for head in heads]
        return float(
            _run(PYTHON, "-m", "newspaper.load", way, on=database, input=json.dumps(reports))
        )


def _install():
    if not PYTHON.exists():
        _run(sys.executable, "-m", "venv", PEERS / "venv")
    granian = f"granian=={importlib.metadata.version('granian')}"
    _run(PYTHON, "-m", "pip", "install", "--quiet", "wagtail", granian)
    if not PROJECT.exists():
        PROJECT.mkdir()
        _run(PYTHON.with_name("wagtail"), "start", "peer", PROJECT)
    if not (PEERS / "empty.sqlite3").exists():
        draft = PEERS / "migrating.sqlite3"
        _run(PYTHON, "-m", "django", "makemigrations", "newspaper", on=draft)
        _run(PYTHON, "-m", "django", "migrate", on=draft)
        _run(PYTHON, "-m", "django", "collectstatic", "--no-input", on=draft)
        draft.rename(PEERS / "empty.sqlite3")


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

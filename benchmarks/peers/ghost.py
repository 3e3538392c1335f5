"""Ghost from npm, in production mode with its default theme, on SQLite."""

import json
import os
import platform
import re
import shutil
import sqlite3
import sys
import tarfile
import time
import uuid
from contextlib import closing, contextmanager
from html import escape

import httpx
from django.utils.text import slugify

from benchmarks import corpus, servers
from benchmarks.peers.keeping import PEERS, kept, run, working_copy
from tests.equipment import eventually, free_port, listening
from tests.lines import Target

GHOST = "Ghost"
VERSION = "6.65.0"
# Ghost 6 needs a newer Node than Debian's, so that comes from npm too.
NODE = f"node-{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
TOOLS = [f"{NODE}@22.24.0", "node-gyp@11"]
PNPM = "pnpm@12.4.2"
PROGRAM = PEERS / "ghost/program"
OWNER = {"email": "editor@example.com", "password": "only on loopback 4821"}
OFFLINE = {
    "privacy": {"useTinfoil": True, "useStructuredData": True},
    "updateCheck": {"url": ""},
    "explore": {"update_url": "", "testimonials_url": ""},
    "machinePayments": {"x402": {"enabled": False}},
    "backgroundJobs": {"emailAnalytics": False},
    "mail": {"transport": "stub"},
    "sendWelcomeEmail": False,
    "security": {"staffDeviceVerification": False},
}
PATIENCE = 3600


class Ghost:
    name = GHOST

    def __init__(self, size, folder):
        self._folder = working_copy(_site(size), folder)
        self.articles = [Target(f"/report-{n}/", corpus.umpire(n)) for n in range(size)]

    @staticmethod
    def version():
        return f"Ghost {VERSION}"

    def serving(self):
        return _serving(self._folder)

    @staticmethod
    def export(size):
        """The file that Ghost itself exports from a site of this size."""

        def save(folder):
            site = working_copy(_site(size), folder)
            with _serving(site) as server, _signed_in(server) as api:
                (folder / "export.json").write_bytes(api.get("db/").content)
            shutil.rmtree(site)

        return kept(f"ghost/export-{size}", save) / "export.json"

    def seconds_to_import(self, export, size):
        """From the upload until its background job has committed every post."""
        count = "SELECT count(*) FROM posts WHERE status = 'published' AND html LIKE '%chair.%'"
        with self.serving() as server, _signed_in(server) as api, export.open("rb") as file:
            began = time.perf_counter()
            api.post("db/", files={"importfile": (export.name, file, "application/json")})
            with closing(sqlite3.connect(self._folder / "ghost.db", PATIENCE)) as database:
                eventually(lambda: database.execute(count).fetchone() == (size,), PATIENCE)
            return time.perf_counter() - began


def _install(folder):
    run("npm", "install", "--prefix", "tools", "--ignore-scripts", *TOOLS, cwd=folder)
    tools = _environment(folder)
    run("npm", "install", "--prefix", "tools", PNPM, cwd=folder, **tools)
    archive = run("npm", "pack", "--silent", f"ghost@{VERSION}", cwd=folder).strip()
    with tarfile.open(folder / archive) as files:
        files.extractall(folder, filter="data")
    package, headers = folder / "package", folder / "tools/node_modules" / NODE
    options = ["--prod", "--frozen-lockfile", "--ignore-scripts", "--store-dir", "../store"]
    run("pnpm", "install", *options, cwd=package, **tools)
    driver = package / "node_modules/better-sqlite3"
    run("node-gyp", "rebuild", "--release", f"--nodedir={headers}", cwd=driver, **tools)


def _environment(program):
    modules = program / "tools/node_modules"
    path = [modules / NODE / "bin", modules / ".bin", os.environ["PATH"]]
    return {"PATH": os.pathsep.join(map(str, path)), "NODE_ENV": "production"}


def _keep_offline(server_code):
    """A new site would fetch its stock pictures, mention a link, and announce itself."""
    settings = server_code / "data/schema/default-settings/default-settings.json"
    fixtures = server_code / "data/schema/fixtures/fixtures.json"
    for file in settings, fixtures, server_code / "services/auth/setup.js":
        text = re.sub(r'"https://static\.ghost\.org[^"]*"', "null", file.read_text())
        text = re.sub(
            r'("(social_web|explore_ping)": \{\s*"defaultValue": )"true"', r'\1"false"', text
        )
        file.write_text(text.replace("https://ghost.org", "/"))


@contextmanager
def _serving(folder):
    port, package = free_port(), PROGRAM / "package"
    settings = OFFLINE | {
        "url": f"http://127.0.0.1:{port}",
        "server": {"host": "127.0.0.1", "port": port, "shutdownTimeout": 1000},
        "database": {"client": "better-sqlite3", "connection": {"filename": f"{folder}/ghost.db"}},
        "logging": {"level": "error", "transports": ["stderr"]},
    }
    (package / "config.production.json").write_text(json.dumps(settings))

    def booted():
        front = f"{settings['url']}/"
        return listening(port) and httpx.get(front, timeout=PATIENCE, trust_env=False).is_success

    with servers.process(["node", "index.js"], booted, cwd=package, **_environment(PROGRAM)) as pid:
        yield servers.Server(GHOST, port, pid)


@contextmanager
def _signed_in(server, *, new=False):
    site = f"http://127.0.0.1:{server.port}"
    with httpx.Client(
        base_url=f"{site}/ghost/api/admin/",
        headers={"Origin": site},
        event_hooks={"response": [httpx.Response.raise_for_status]},
        timeout=PATIENCE,
        trust_env=False,
    ) as api:
        if new:
            owner = OWNER | {"name": "Editor", "blogTitle": "Newspaper"}
            api.post("authentication/setup/", json={"setup": [owner]})
        api.post("session/", json={"username": OWNER["email"], "password": OWNER["password"]})
        yield api


def _site(size):
    def create(folder):
        _keep_offline(kept("ghost/program", _install) / "package/core/server")
        with _serving(folder) as server, _signed_in(server, new=True) as api:
            for kind in "posts", "pages":
                for sample in api.get(f"{kind}/").json()[kind]:
                    api.delete(f"{kind}/{sample['id']}/")

    def pour(folder):
        with (
            closing(sqlite3.connect(_site(0) / "ghost.db")) as empty,
            closing(sqlite3.connect(folder / "ghost.db")) as database,
        ):
            empty.backup(database)
            with database:
                _pour(database, corpus.reports(size))

    return kept(f"ghost/site-{size}", pour if size else create)


def _pour(database, reports):
    """The rows that publishing each report would store, without revisions, and far sooner."""

    def insert(table, **row):
        row["id"] = uuid.uuid4().hex[:24]
        marks = ", ".join("?" * len(row))
        database.execute(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*row.values()]
        )
        return row["id"]

    [(owner,)], tags = database.execute("SELECT id FROM users"), {}
    for report in reports:
        times = {"created_at": report.date, "updated_at": report.date}
        post = insert(
            "posts",
            uuid=str(uuid.uuid4()),
            title=report.title,
            slug=report.slug,
            custom_excerpt=report.summary,
            lexical=_lexical(report.paragraphs),
            html="".join(f"<p>{escape(text, quote=False)}</p>" for text in report.paragraphs),
            plaintext="\n\n".join(report.paragraphs),
            status="published",
            email_recipient_filter="all",
            published_at=report.date,
            published_by=owner,
            **times,
        )
        insert("posts_authors", post_id=post, author_id=owner)
        for place, name in enumerate(report.topics):
            if (slug := slugify(name)) not in tags:
                tags[slug] = insert("tags", name=name, slug=slug, **times)
            insert("posts_tags", post_id=post, tag_id=tags[slug], sort_order=place)


def _lexical(paragraphs):
    """The document that Ghost's editor keeps beside the HTML."""
    block = {"direction": "ltr", "format": "", "indent": 0, "version": 1}
    plain = {"type": "extended-text", "detail": 0, "format": 0, "mode": "normal", "style": ""}
    children = [
        block | {"type": "paragraph", "children": [plain | {"text": text, "version": 1}]}
        for text in paragraphs
    ]
    return json.dumps({"root": block | {"type": "root", "children": children}})

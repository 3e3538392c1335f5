"""Imprimatur as `serve` starts it, on either database."""

import sqlite3
import uuid
from contextlib import closing, contextmanager
from functools import cached_property
from urllib.parse import urlsplit

import psycopg

from benchmarks import corpus
from benchmarks.client import fetch
from benchmarks.servers import Server
from tests.lines import Target
from tests.processes import Node

SQLITE, POSTGRESQL = "SQLite", "PostgreSQL"
WITHDRAW = """
from django.contrib.auth.models import User
from editorial.decisions import verbs
from editorial.models import Article
from tests.newsroom import decide
editor, _ = User.objects.get_or_create(username="withdrawing", is_superuser=True)
for article in Article.objects.filter(**{chosen!r}).exclude(state="withdrawn"):
    decide(verbs.withdraw, article, editor, note="The result could not be confirmed.")
"""


def new_database(postgres_server, like="/template1"):
    name = f"benchmark_{uuid.uuid4().hex}"
    with psycopg.connect(postgres_server, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name} TEMPLATE {urlsplit(like).path[1:]}")
    return urlsplit(postgres_server)._replace(path=f"/{name}").geturl()


class Portal:
    search = "/search/?q="
    link = 'href="/articles/'  # How a list's link to an article begins.
    feed = "/atom.xml"

    def __init__(self, folder, postgres_server=None):
        self.name = POSTGRESQL if postgres_server else SQLITE
        self.node = Node(folder / uuid.uuid4().hex)
        self.database = str(self.node.data / "portal.sqlite3")
        if postgres_server:
            self.database = self.node.settings["DATABASE_URL"] = new_database(postgres_server)

    @contextmanager
    def serving(self):
        self.running = self.node.serve()
        try:
            yield Server(self.name, self.running.port, self.running.process.pid).ready()
        finally:
            self.running.stop()

    def sql(self, statement):
        connect = psycopg.connect if self.name == POSTGRESQL else sqlite3.connect
        with closing(connect(self.database)) as connection, connection:
            return connection.execute(statement).fetchall()

    def forget_pages(self):
        """Empty every worker's memory, as a change of the site's settings does."""
        self.sql(
            f"UPDATE editorial_siteversion SET version = '{uuid.uuid4().hex[:16]}' RETURNING id"
        )

    def withdraw(self, **chosen):
        self.node.python(WITHDRAW.format(chosen=chosen))

    def unpublish(self, article):
        self.withdraw(publication__slug=article.path.split("/")[2])

    def retire(self, connection):
        """So that the worker does not go on polling a feed that has stopped."""
        self.node.python(
            "from editorial.roles import OPERATOR; from ingest.models import Connection;"
            "from ingest.setup.connections import retire;"
            f"retire(connection=Connection.objects.get(name={connection!r}), by=OPERATOR)"
        )

    @cached_property
    def stories(self):
        """The corpus's slugs and keys, oldest first."""
        return self.sql(
            "SELECT p.slug, p.key FROM editorial_publication p"
            " JOIN editorial_article a ON a.id = p.article_id"
            " WHERE a.source = 'corpus' ORDER BY p.published_at"
        )

    @cached_property
    def articles(self):
        return [
            Target(f"/articles/{slug}/", corpus.umpire(number))
            for number, (slug, _) in enumerate(self.stories)
        ]

    def topics(self):
        """The path of each that has more than one story."""
        topics = self.sql(
            "SELECT topic FROM editorial_listing GROUP BY topic HAVING count(*) > 1 ORDER BY topic"
        )
        return [f"/{topic.replace('/', 's/')}/" for (topic,) in topics]

    def sitemap(self, port):
        """Fetch the index and every file that it names. Returns how many URLs they hold."""
        [index] = fetch(port, Target("/sitemap.xml", "<sitemapindex"))
        links = [part.partition("<")[0] for part in index.body.decode().split("<loc>")[1:]]
        files = fetch(port, *(Target(urlsplit(link).path, "</urlset>") for link in links))
        return sum(file.body.count(b"<url>") for file in files)

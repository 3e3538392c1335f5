"""Which article each post becomes, known before any is stored, so that posts can link ahead."""

import sqlite3
from contextlib import suppress
from urllib.parse import urljoin

from django.utils.crypto import salted_hmac

from editorial.models import Article, Publication
from editorial.redirects import addresses, lookup
from editorial.redirects.models import Redirect
from editorial.vocabulary import Kind
from ingest.imports.addresses import host_of, split
from ingest.imports.posts import Post
from ingest.imports.scratch import ScratchTable

LISTS = ("category", "tag", "author", "feed", "rss")


def stored_articles(posts: list[Post]) -> dict[tuple[str, str], Article]:
    """By scope and id."""
    found = Article.objects.filter(
        upstream_id__in={post.id for post in posts}, scope__in={post.scope for post in posts}
    )
    return {(each.scope, each.upstream_id): each for each in found.select_related("importedpost")}


def new_key(post: Post) -> str:
    """The same in every run, so that a killed run's links hold once the next has finished."""
    return salted_hmac("import", f"{post.scope} {post.id}", algorithm="sha256").hexdigest()[:20]


class Links:
    def __init__(self, scratch: sqlite3.Connection, own_hosts: set[str]) -> None:
        self._keys = ScratchTable(scratch, "keys", str)
        self._own_hosts = {"", *own_hosts}
        self._follows_earlier_import = Redirect.objects.exists()

    def learn(self, posts: list[Post]) -> None:
        stored = stored_articles(posts)
        for post in posts:
            article = stored.get((post.scope, post.id))
            key = article.key if article else new_key(post)
            for address in post.addresses:
                self._keys.add(f"{host_of(post.site)} {addresses.normal(address)}", key)

    def rewritten(self, written: str, post: Post) -> str:
        """A story is linked by its permalink, which shows no slug once it is withdrawn."""
        whole = absolute(written, post)
        parts, address = split(whole), addresses.normal(whole)
        if not (address and self.is_own(whole, post)):
            return written
        key = self._keys.get(f"{host_of(post.site)} {address}")
        if not key and self._follows_earlier_import:
            redirect, _ = lookup.find(address)
            key = redirect.article.key if redirect and redirect.article else None
        if key and address != "/":
            return Publication.path_of(Kind.STORY, key)
        if (address == "/" and not parts.query) or address.split("/")[1] in LISTS:
            return parts.path or "/"  # Which redirects.
        return whole

    def is_own(self, address: str, post: Post) -> bool:
        host = host_of(address)
        return host in self._own_hosts or host == host_of(post.site)


def absolute(written: str, post: Post) -> str:
    if post.site and not written.startswith(("https://", "http://")):
        with suppress(ValueError):
            return urljoin(urljoin(f"{post.site}/", next(iter(post.addresses), "")), written)
    return written

"""Which article each post becomes, known before any is stored, so that posts can link ahead."""

import re
import sqlite3
from contextlib import suppress
from html import escape, unescape
from urllib.parse import urljoin

from django.utils.crypto import salted_hmac

from editorial.models import Article, Publication
from editorial.redirects import addresses, lookup
from editorial.redirects.models import Redirect
from editorial.vocabulary import Kind
from ingest.imports.addresses import host_of, name_of, split
from ingest.imports.posts import Post
from ingest.imports.scratch import ScratchTable

LISTS = ("category", "tag", "author", "feed", "rss")

_LINK = re.compile(
    r"""(?P<start><a\s(?:[^<>]*?\s)?href\s*=\s*)(?P<address>"[^"<]*"|'[^'<]*'|[^\s<>"']+)""", re.I
)
_EMBED = re.compile(r'<iframe src="(?P<address>[^"<]*)" title="(?P<title>[^"<]*)"></iframe>')
# A link to a picture mostly wraps that picture, and goes with it.
_UPLOADED_FILE = re.compile(
    r"/(wp-content/uploads|content/(files|media))/(?!.*\.(jpe?g|png|gif|webp)$)"
)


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
        self._former_keys = ScratchTable(scratch, "former_keys", str)
        self._own_hosts = {"", *own_hosts}
        self._follows_earlier_import = Redirect.objects.exists()

    def learn(self, posts: list[Post]) -> None:
        stored = stored_articles(posts)
        for post in posts:
            article = stored.get((post.scope, post.id))
            key = article.key if article else new_key(post)
            for address in post.addresses:
                self._keys.add(f"{host_of(post.site)} {addresses.normal(address)}", key)
            for address in post.former_addresses:
                self._former_keys.add(f"{host_of(post.site)} {addresses.normal(address)}", key)

    def rewrite(self, post: Post) -> None:
        def link(found: re.Match[str]) -> str:
            address = self._address(unescape(found["address"].strip("\"'")), post)
            return f'{found["start"]}"{escape(address)}"'

        def embedded(found: re.Match[str]) -> str:
            """A card leads to another site, so an embed of the old site's own becomes a link."""
            address = self._address(unescape(found["address"]), post)
            words = found["title"] or found["address"]
            is_here = address.startswith("/") and not address.startswith("//")
            return f'<p><a href="{escape(address)}">{words}</a></p>' if is_here else found[0]

        post.html = _EMBED.sub(embedded, _LINK.sub(link, post.html))

    def _address(self, written: str, post: Post) -> str:
        """A story is linked by its permalink, which shows no slug once it is withdrawn."""
        whole = absolute(written, post)
        parts = split(whole)
        host = parts.netloc.lower().removeprefix("www.")
        is_own = host in self._own_hosts or host == host_of(post.site)
        if not (is_own and not written.startswith("#") and (address := addresses.normal(whole))):
            return written
        if _UPLOADED_FILE.search(address):
            name = name_of(whole)
            post.notes.append(f"It links to the old site's file {name}, which does not come in.")
            return whole
        on_site = f"{host_of(post.site)} {address}"
        key = self._keys.get(on_site) or self._former_keys.get(on_site)
        if not key and self._follows_earlier_import:
            redirect, _ = lookup.find(address)
            key = redirect.key if redirect else None
        if key and address != "/":
            return Publication.path_of(Kind.STORY, key)
        if (address == "/" and not parts.query) or address.split("/")[1] in LISTS:
            return parts.path or "/"  # Which redirects.
        return whole


def absolute(written: str, post: Post) -> str:
    if post.site and not written.startswith(("https://", "http://")):
        with suppress(ValueError):
            return urljoin(urljoin(f"{post.site}/", next(iter(post.addresses), "")), written)
    return written

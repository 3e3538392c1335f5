"""Storing a batch in one transaction: its articles, their old addresses, and what a rerun needs."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.decisions import imports
from editorial.manuscripts.words import one_line
from editorial.models import SiteVersion
from editorial.publishing import topics
from editorial.redirects import addresses
from editorial.redirects import verbs as redirects
from editorial.vocabulary import State
from ingest.imports.conversion import Conversion
from ingest.imports.links import stored_articles
from ingest.imports.models import ImportedPost
from ingest.imports.posts import Export, Post, Term

TERMS_REMEMBERED = 20_000


class Store:
    def __init__(self, system: str, editor: User) -> None:
        self._system, self._editor = system, editor
        self._redirected: set[tuple[str, Term]] = set()  # Most terms come again and again.

    def batch(self, conversions: Sequence[Conversion]) -> list[Conversion]:
        """Returns those that were stored: an editor may have got to one meanwhile."""
        targets = self._topic_targets([each.post for each in conversions])
        arrivals = [each.arrival for each in conversions]
        with publication_lock():
            taken = imports.take_in(arrivals=arrivals, system=self._system, editor=self._editor)
            keys = {arrival.article.key for arrival in taken}
            stored = [each for each in conversions if each.article.key in keys]
            for each in stored:
                for address in map(addresses.normal, each.post.addresses):
                    targets.setdefault(address, {"article_id": each.article.pk})
            redirects.add_new({old: new for old, new in targets.items() if old not in ("", "/")})
            bulk.insert(ImportedPost, list(map(self._row, stored)), replacing="article_id")
        return stored

    def last_redirects(self, export: Export) -> None:
        """Those that give way to any post's own address."""
        renamed = (post for post in export.outlines() if post.former_addresses)
        for posts in bulk.batches(renamed, 100):
            with publication_lock():
                stored = stored_articles(posts)
                redirects.add_new(
                    {
                        addresses.normal(address): {"article_id": article.pk}
                        for post in posts
                        if (article := stored.get((post.scope, post.id)))
                        and article.state != State.ERASED
                        for address in post.former_addresses
                    }
                )
        own = {addresses.normal(old): {"target": new} for old, new in export.redirects.items()}
        with publication_lock():
            redirects.add_new(own)
            SiteVersion.renew()  # A 404 at an old address may be cached.

    def _row(self, conversion: Conversion) -> bulk.Row:
        return {
            "article_id": conversion.article.pk,
            "system": self._system,
            "fingerprint": conversion.fingerprint,
            "modified": conversion.post.modified,
            "missing_pictures": conversion.missing_pictures,
            "private": one_line(conversion.post.private),
            "notes": conversion.post.notes,
        }

    def _topic_targets(self, posts: Sequence[Post]) -> dict[str, bulk.Row]:
        """A category is a section where it was a post's main one, and otherwise a tag."""
        terms = {("section", term) for post in posts for term in post.categories}
        terms |= {("tag", term) for post in posts for term in post.tags}
        terms |= {("author", term) for post in posts for term in post.authors}
        targets: dict[str, bulk.Row] = {}
        for kind, term in terms - self._redirected:
            target = {"topic": topics.identity(topics.named(kind, term.name))}
            if kind == "section":
                target["other_topic"] = topics.identity(topics.named("tag", term.name))
            targets |= dict.fromkeys(map(addresses.normal, term.addresses), target)
        if len(self._redirected) < TERMS_REMEMBERED:
            self._redirected |= terms
        return targets

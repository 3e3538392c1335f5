"""An import from start to end. Each batch commits whole, so running it again resumes it."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, nullcontext
from typing import IO

import msgspec
from django.contrib.auth.models import User
from django.utils import timezone

from editorial.database import bulk
from editorial.database.locks import named_lock, publication_lock
from editorial.decisions import imports, verbs
from editorial.decisions.imports import Arrival
from editorial.manuscripts.words import one_line
from editorial.models import Article, AuditEntry, Listing, Manuscript, Publication, SiteVersion
from editorial.publishing import topics
from editorial.redirects import addresses
from editorial.redirects import verbs as redirects
from editorial.roles import Can, require
from editorial.vocabulary import Kind, State
from ingest.imports import report
from ingest.imports.audit_actions import ImportAction
from ingest.imports.conversion import Conversion
from ingest.imports.files import read_exports
from ingest.imports.links import Links, new_key, stored_articles
from ingest.imports.media import Media, OldSite, Source
from ingest.imports.models import ImportedPost
from ingest.imports.origin import IMPORT
from ingest.imports.posts import Export, Post
from ingest.imports.report import Entry, Listener, Report
from ingest.imports.scratch import ScratchTable, open_scratch

# A batch holds the publication lock while it is stored, so it ends at the first of these.
BATCH_POSTS = 100
BATCH_CHARACTERS = 1_000_000
BATCH_SECONDS = 1  # Of preparing it, which pictures make slow.
MOST_NOTES = 50  # For one post.


def import_site(
    *,
    files: Sequence[tuple[str, IO[bytes]]],
    editor: User,
    media: Source | None,
    dry_run: bool,
    listener: Listener,
) -> Report:
    """Nothing is stored until every one of these named files has been read to its end."""
    require(editor, Can.DECIDE)
    size = sum(file.seek(0, 2) for _, file in files)
    with closing(open_scratch()) as scratch:
        exports = read_exports(files, scratch, lambda at: listener.progress("Reading", at, size))
        with nullcontext() if dry_run else named_lock("site import"):
            links, total = Links(scratch, {media.host} if isinstance(media, OldSite) else set()), 0
            for export in exports:
                for outlines in bulk.batches(export.outlines(), BATCH_POSTS):
                    links.learn(outlines)
                    total += len(outlines)
            seen = ScratchTable(scratch, "seen", bool)
            run = _Run(editor, Media(media, dry_run=dry_run), links, seen, listener, total, dry_run)
            for export in exports:
                run.bring_in(export)
            return run.report


class _Prepared(msgspec.Struct):
    conversion: Conversion
    arrival: Arrival
    fingerprint: str
    is_new: bool


class _Run(msgspec.Struct):
    editor: User
    media: Media
    links: Links
    seen: ScratchTable[bool]
    listener: Listener
    total: int
    dry_run: bool
    report: Report = msgspec.field(default_factory=Report)
    done: int = 0

    def bring_in(self, export: Export) -> None:
        self.report.systems.append(export.name)
        self.report.never_imported += export.left_out
        for posts in _batches(export):
            self._bring_in(posts, export.name)
        if not self.dry_run:
            own = {addresses.normal(old): {"target": new} for old, new in export.redirects.items()}
            with publication_lock():
                redirects.add_new(own)
                SiteVersion.renew()  # A 404 at an old address may be cached.
                counts = "; ".join(f"{name}: {count:,}" for name, count in self.report.lines)
                AuditEntry.write(self.editor, ImportAction.IMPORTED, export.name, counts)
            bulk.refresh_statistics(Article, Manuscript, Publication, Listing)

    def _bring_in(self, posts: list[Post], system: str) -> None:
        stored = stored_articles(posts)
        prepared: list[_Prepared] = []
        entries: list[tuple[str, Post]] = []
        began = time.monotonic()
        for post in posts:
            article = stored.get((post.scope, post.id))
            key = article.key if article else new_key(post)
            if self.seen.get(key):  # Two of the files hold it.
                self.report.counts[report.UNCHANGED] += 1
            elif not (article and article.state == State.ERASED):
                prepared += filter(None, [self._prepare(post, article, key)])
                entries.append((key, post))
            else:
                self.report.counts[report.UNCHANGED] += 1
            self.seen.add(key, True)
            self.done += 1
            if post is posts[-1] or time.monotonic() - began > BATCH_SECONDS:
                self._finish(prepared, entries, system)
                prepared, entries, began = [], [], time.monotonic()

    def _prepare(self, post: Post, article: Article | None, key: str) -> _Prepared | None:
        fingerprint = _fingerprint(post)
        if article and not self._is_outdated(article, post, fingerprint):
            self.report.counts[report.UNCHANGED] += 1
            return None
        if post.left_out:
            post.notes = [f"Left out: {post.left_out}"]
            self.report.counts[report.LEFT_OUT] += 1
            return None
        new = article or Article(
            key=key,
            origin=IMPORT.name,
            kind=post.kind,
            scope=post.scope,
            upstream_id=post.id,
            in_footer=False,
        )
        conversion = Conversion(post, new, self.links, self.media)
        arrival = conversion.arrival(timezone.now())
        if article:
            before = article.importedpost
            gains = conversion.missing_pictures < before.missing_pictures
            if not (gains or fingerprint != before.fingerprint):
                self.report.counts[report.UNCHANGED] += 1
                self.report.counts[report.MISSING_PICTURES] += conversion.missing_pictures
                return None
        if (old := next(iter(post.addresses), "")) and _is_reserved(addresses.normal(old)):
            post.notes.append(f"Its old address, {old}, is that of one of this site's own pages.")
        return _Prepared(conversion, arrival, fingerprint, is_new=not article)

    def _is_outdated(self, article: Article, post: Post, fingerprint: str) -> bool:
        """Whether this export has anything for an article that is here: new words, or pictures."""
        before = article.importedpost
        changed = fingerprint != before.fingerprint
        notes, post.notes = post.notes, []
        if not (changed or (before.missing_pictures and self.media.source)):
            return False
        is_newer = bool(post.modified and before.modified and post.modified > before.modified)
        is_shown = article.state in (State.PUBLIC, State.SCHEDULED)
        if not imports.untouched(Article.objects.filter(pk=article.pk)).exists():
            lacks = "its changes on the old site" if changed else "its missing pictures"
            post.notes = [f"It has been edited or decided on here, so {lacks} are not added."]
        elif changed and not is_newer:
            post.notes = ["It differs in this export, which is no newer, so it stays as it is."]
        elif is_shown and (post.private or post.left_out):
            post.notes = ["It is no longer public on the old site, so it is held."]
            if not self.dry_run:
                note = "No longer public on the site that it was imported from."
                digest = article.latest.digest
                verbs.hold(article=article, digest=digest, editor=self.editor, note=note)
        elif not post.left_out:
            post.notes = notes
            return True
        return False

    def _finish(
        self, prepared: list[_Prepared], posts: list[tuple[str, Post]], system: str
    ) -> None:
        for _, post in posts:
            post.notes = list(dict.fromkeys(map(one_line, post.notes)))[:MOST_NOTES]
        if prepared and not self.dry_run:
            prepared = self._store(prepared, system)
        now, counts = timezone.now(), self.report.counts
        for each in prepared:
            post = each.conversion.post
            counts[report.PICTURES] += each.conversion.pictures
            counts[report.MISSING_PICTURES] += each.conversion.missing_pictures
            if not each.is_new:
                counts[report.UPDATED] += 1
                continue
            counts[report.PAGES if post.kind == Kind.PAGE else report.POSTS] += 1
            approved = report.SCHEDULED if post.date and post.date > now else report.PUBLISHED
            counts[approved if each.arrival.approved else report.DRAFTS] += 1
        noted = [Entry(key, post.id, post.title[:200], post.notes) for key, post in posts]
        self.listener.entries([entry for entry in noted if entry.notes])
        self.listener.progress("Checking" if self.dry_run else "Importing", self.done, self.total)

    def _store(self, prepared: list[_Prepared], system: str) -> list[_Prepared]:
        """Returns those that were stored: an editor may have got to one meanwhile."""
        targets = _topic_targets([each.conversion.post for each in prepared])
        with publication_lock():
            arrivals = [each.arrival for each in prepared]
            taken = imports.take_in(arrivals=arrivals, system=system, editor=self.editor)
            keys = {arrival.article.key for arrival in taken}
            stored = [each for each in prepared if each.arrival.article.key in keys]
            rows = []
            for each in stored:
                post, id = each.conversion.post, each.arrival.article.pk
                for address in map(addresses.normal, post.addresses):
                    targets.setdefault(address, {"article_id": id})
                rows.append(
                    {
                        "article_id": id,
                        "system": system,
                        "fingerprint": each.fingerprint,
                        "modified": post.modified,
                        "missing_pictures": each.conversion.missing_pictures,
                        "private": one_line(post.private),
                        "notes": post.notes,
                    }
                )
            bulk.insert(ImportedPost, rows, replacing="article_id")
            redirects.add_new({old: new for old, new in targets.items() if old not in ("", "/")})
        return stored


def _batches(export: Export) -> Iterator[list[Post]]:
    batch: list[Post] = []
    length = 0
    for post in export.posts():
        batch.append(post)
        length += len(post.html)
        if len(batch) == BATCH_POSTS or length > BATCH_CHARACTERS:
            yield batch
            batch, length = [], 0
    if batch:
        yield batch


def _fingerprint(post: Post) -> str:
    """The same once a scheduled post has appeared."""
    same = msgspec.structs.replace(post, scheduled=False, modified=None, site="", notes=[])
    return hashlib.sha256(msgspec.msgpack.encode(same)).hexdigest()[:32]


def _is_reserved(address: str) -> bool:
    """Looking is slow, and this site's own pages have short addresses."""
    return address.count("/") == 1 and "?" not in address and redirects.is_reserved(address)


def _topic_targets(posts: list[Post]) -> dict[str, bulk.Row]:
    """A category is a section where it was a post's main one, and otherwise a tag."""
    terms = {
        (kind, term)
        for post in posts
        for kind, each in (
            ("section", post.categories),
            ("tag", post.tags),
            ("author", post.authors),
        )
        for term in each
    }
    targets = {}
    for kind, term in terms:
        target = {"topic": topics.identity(topics.named(kind, term.name))}
        if kind == "section":
            target["other_topic"] = topics.identity(topics.named("tag", term.name))
        targets |= dict.fromkeys(map(addresses.normal, term.addresses), target)
    return targets

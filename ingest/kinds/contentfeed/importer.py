"""What a page does to the stored articles. Call all of it inside `publication_lock`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from editorial.database import bulk
from editorial.models import Article
from editorial.publishing import publications
from editorial.vocabulary import State, Verdict
from ingest.kinds.contentfeed import archive
from ingest.kinds.contentfeed.deliveries import Delivery, TakeDown
from ingest.kinds.contentfeed.models import Coverage, Staged
from ingest.models import Connection


def apply_changes(connection: Connection, deliveries: Sequence[Delivery]) -> bool:
    """True if they offer an article again that only a new snapshot may bring back."""
    filings = archive.file_away(connection, deliveries)
    coverage = _coverage(connection, [filing.file.article for filing in filings])
    before = {article: row["available"] for article, row in coverage.items()}
    in_doubt = False
    for filing in filings:
        given, row = filing.delivery, coverage[filing.file.article]
        if given.version >= row["version"]:
            # What a snapshot omitted may have been retracted, and a journal may replay the past.
            omitted_at = row["omitted_at"]
            if omitted_at and (given.version == row["version"] or given.decided_at <= omitted_at):
                in_doubt |= given.available and given.verdict == Verdict.PUBLISH
            else:
                row.update(available=given.available, omitted_at=None)
            row["version"] = given.version
        if filing.copy:
            filing.file.drop_proof()
            filing.file.judge(filing.copy)
    _save_coverage(coverage)
    changed = {
        *archive.save(filing.file for filing in filings),
        *(article for article, row in coverage.items() if row["available"] != before[article]),
    }
    _settle(changed)
    return in_doubt


def take_down(
    connection: Connection, take_downs: Sequence[TakeDown], *, history: bool = False
) -> None:
    """Apply these ahead of the cursor. Nothing here can put an article on the site.

    In `history`, the removal of a version that we have may have been undone since.
    """
    files = archive.known_files(connection, {given.upstream_id for given in take_downs})
    known = [(given, file) for given in take_downs if (file := files.get(given.upstream_id))]
    for file, copy in archive.file_take_downs(known):
        file.drop_proof()
        file.judge(copy)
    changed = set(archive.save(file for _, file in known))
    coverage = _coverage(connection, [file.article for given, file in known if given.removed])
    for given, file in known:
        if given.removed and given.version >= (row := coverage[file.article])["version"] + history:
            if row["available"]:
                changed.add(file.article)
            row.update(version=given.version, available=False)
            if given.version >= row["listed_version"]:
                row.update(listed_version=given.version, listed=False)
    _save_coverage(coverage)
    _settle(changed)


def take_down_staged(connection: Connection, generation: int) -> None:
    """Apply the take-downs of a snapshot's earlier pages, when a bad one keeps it from ending."""
    staged = Staged.objects.filter(connection=connection).exclude(article__state=State.STAGED)
    staged = staged.exclude(decision__verdict=Verdict.PUBLISH)
    removed = Coverage.objects.filter(
        connection=connection, listed_in=generation, listed=False, available=True
    )
    changed = {pk for rows in (staged, removed) for pk in rows.values_list("article", flat=True)}
    removed.update(available=False, version=F("listed_version"))
    _judge(staged, changed)
    _settle(changed)


def keep_listed(connection: Connection, generation: int, upstream_ids: list[str]) -> None:
    """A snapshot's item that we pass over changes nothing, but is no absence."""
    Coverage.objects.filter(connection=connection, article__upstream_id__in=upstream_ids).update(
        listed_in=generation, listed_version=F("version"), listed=F("available")
    )


def stage(connection: Connection, generation: int, deliveries: Sequence[Delivery]) -> None:
    """Take in a snapshot's page, and show none of it.

    Nobody can see an article that is new to us, so its first copy is proved at once.
    That leaves little for the terminal transaction, which holds up every other writer.
    """
    filings = archive.file_away(connection, deliveries)
    coverage = _coverage(connection, [filing.file.article for filing in filings])
    waiting = []
    for filing in filings:
        given, file, row = filing.delivery, filing.file, coverage[filing.file.article]
        if row["listed_in"] != generation:  # An older version changes nothing, but is no absence.
            row.update(listed_in=generation, listed_version=row["version"], listed=row["available"])
        if given.version >= row["listed_version"]:
            row.update(listed_version=given.version, listed=given.available)
        if filing.copy and (file.staged or filing.copy is not file.ruling):
            ids = {"article_id": file.article, "decision_id": filing.copy.decision}
            waiting.append(ids | {"connection_id": connection.pk})
            if not file.ruling:
                file.judge(filing.copy)
    _save_coverage(coverage)
    bulk.insert(Staged, waiting)
    publications.stage(archive.save(filing.file for filing in filings))


def finish_snapshot(connection: Connection, generation: int) -> None:
    """Apply what was staged, and take out of coverage what the snapshot did not list."""
    coverage = Coverage.objects.filter(connection=connection)
    staged = Staged.objects.filter(connection=connection)
    in_snapshot = Q(listed_in=generation)
    listed = in_snapshot & Q(listed=True)
    gone = coverage.filter(~listed, available=True)
    come = coverage.filter(listed, available=False).exclude(article__state=State.STAGED)
    removed = coverage.filter(in_snapshot, listed=False)
    unproved = staged.exclude(article__state=State.STAGED, article__ruling=F("decision"))
    changed = {
        article
        for rows in (gone, come, removed, unproved)
        for article in rows.values_list("article", flat=True)
    }
    gone.update(available=False)
    coverage.filter(~in_snapshot).update(omitted_at=timezone.now())
    coverage.filter(in_snapshot).update(
        available=F("listed"), version=F("listed_version"), omitted_at=None
    )
    _judge(staged, changed)
    _settle(changed)
    publications.publish_staged(Article.objects.filter(pk__in=staged.values("article")))
    staged.delete()


def uncover(connection: Connection) -> None:
    """Take every article out of a feed that nobody will hear withdrawals from again."""
    covered = Coverage.objects.filter(connection=connection, available=True)
    articles = list(covered.values_list("article", flat=True))
    covered.update(available=False)
    _settle(articles)


def _judge(staged: QuerySet[Staged], articles: set[int]) -> None:
    decisions = defaultdict(list)
    for article, decision in staged.order_by("id").values_list("article", "decision").iterator():
        if article in articles:
            decisions[article].append(decision)
    for batch in bulk.batches(decisions):
        opened = archive.open_files(Article.objects.filter(pk__in=batch))
        files = [file for file in opened.values() if file]
        for file in files:
            file.drop_proof()
            copies = {version.decision: version for version in file.versions}
            for decision in decisions[file.article]:
                file.judge(copies[decision])
        archive.save(files)


def _settle(articles: Iterable[int]) -> None:
    carried = Exists(Coverage.objects.filter(article=OuterRef("pk"), available=True))
    for batch in bulk.batches(sorted(articles)):
        Article.objects.filter(pk__in=batch).update(available=carried)
        publications.derive_and_store(batch)


def _coverage(connection: Connection, articles: Iterable[int]) -> dict[int, bulk.Row]:
    blank: bulk.Row = {"connection_id": connection.pk, "version": 0, "available": False}
    blank |= {"listed_in": 0, "listed_version": 0, "listed": False, "omitted_at": None}
    rows = {article: blank | {"article_id": article} for article in articles}
    stored = Coverage.objects.filter(connection=connection, article__in=rows)
    return rows | {row["article_id"]: dict(row) for row in stored.values("article_id", *blank)}


def _save_coverage(coverage: dict[int, bulk.Row]) -> None:
    bulk.insert(Coverage, list(coverage.values()), replacing="article_id, connection_id")

"""What a page does to the stored articles. Call all of it inside `press`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from editorial import bulk, publishing
from editorial.models import Article
from editorial.vocabulary import State
from ingest.contentfeed import archive
from ingest.contentfeed.deliveries import Delivery
from ingest.contentfeed.models import Coverage, Staged
from ingest.models import Connection


def apply_changes(connection: Connection, deliveries: Sequence[Delivery]) -> None:
    filings = archive.file_away(connection, deliveries)
    coverage = _coverage(connection, filings)
    before = {article: row["available"] for article, row in coverage.items()}
    for filing in filings:
        given, row = filing.delivery, coverage[filing.file.article]
        if given.version >= row["version"]:
            row.update(version=given.version, available=given.available)
        if filing.copy:
            filing.file.drop_proof()
            filing.file.judge(filing.copy)
    _save_coverage(coverage)
    changed = {
        *archive.save(filing.file for filing in filings),
        *(article for article, row in coverage.items() if row["available"] != before[article]),
    }
    _settle(changed)


def stage(connection: Connection, generation: int, deliveries: Sequence[Delivery]) -> None:
    """Take in a snapshot's page, and show none of it.

    Nobody can see an article that is new to us, so its first copy is proved at once.
    That leaves little for the terminal transaction, which holds up every other writer.
    """
    filings = archive.file_away(connection, deliveries)
    coverage = _coverage(connection, filings)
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
    publishing.prove(archive.save(filing.file for filing in filings))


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
    coverage.filter(in_snapshot).update(available=F("listed"), version=F("listed_version"))
    _judge(staged, changed)
    _settle(changed)
    publishing.release(Article.objects.filter(pk__in=staged.values("article")))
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
        publishing.settle(batch)


def _coverage(connection: Connection, filings: Sequence[archive.Filing]) -> dict[int, bulk.Row]:
    blank = {"connection_id": connection.pk, "version": 0, "available": False}
    blank |= {"listed_in": 0, "listed_version": 0, "listed": False}
    rows = {filing.file.article: blank | {"article_id": filing.file.article} for filing in filings}
    stored = Coverage.objects.filter(connection=connection, article__in=rows)
    return rows | {row["article_id"]: dict(row) for row in stored.values("article_id", *blank)}


def _save_coverage(coverage: dict[int, bulk.Row]) -> None:
    bulk.insert(Coverage, list(coverage.values()), replacing="article_id, connection_id")

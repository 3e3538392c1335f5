"""What a page does to the stored articles. Call all of it inside `press`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import Exists, OuterRef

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
            filing.file.judge(filing.copy)
    _save_coverage(coverage)
    changed = {
        *archive.save(filing.file for filing in filings),
        *(filing.file.article for filing in filings if filing.file.staged),
        *(article for article, row in coverage.items() if row["available"] != before[article]),
    }
    _settle(changed)


def stage(connection: Connection, generation: int, deliveries: Sequence[Delivery]) -> None:
    """Take in a snapshot's page, and show none of it.

    Nobody can see an article that is new to us, so it is judged and proved at once.
    That leaves little for the terminal transaction, which holds up every other writer.
    """
    filings = archive.file_away(connection, deliveries)
    coverage = _coverage(connection, filings)
    waiting = []
    for filing in filings:
        given, file, row = filing.delivery, filing.file, coverage[filing.file.article]
        if given.version >= row["version"]:
            row.update(version=given.version, listed_in=generation if given.available else 0)
        elif row["available"]:  # An older version changes nothing, but it is not an absence.
            row.update(listed_in=generation)
        if not filing.copy:
            continue
        if file.staged:
            file.judge(filing.copy)
        if filing.copy is not file.ruling or (file.staged and (file.rival or not given.available)):
            waiting.append({"connection_id": connection.pk, "decision_id": filing.copy.decision})
    _save_coverage(coverage)
    bulk.insert(Staged, waiting)
    publishing.prove(archive.save(filing.file for filing in filings))


def finish_snapshot(connection: Connection, generation: int) -> None:
    """Apply what was staged, and take out of coverage what the snapshot did not list."""
    coverage = Coverage.objects.filter(connection=connection)
    gone = coverage.filter(available=True).exclude(listed_in=generation)
    come = coverage.filter(available=False, listed_in=generation)
    changed = {
        *gone.values_list("article", flat=True),
        *come.exclude(article__state=State.STAGED).values_list("article", flat=True),
        *_judge_staged(connection),
    }
    gone.update(available=False)
    come.update(available=True)
    _settle(changed)
    listed = coverage.filter(article=OuterRef("pk"), available=True)
    publishing.release(Article.objects.filter(Exists(listed)))


def uncover(connection: Connection) -> None:
    """Take every article out of a feed that nobody will hear withdrawals from again."""
    covered = Coverage.objects.filter(connection=connection, available=True)
    articles = list(covered.values_list("article", flat=True))
    covered.update(available=False)
    _settle(articles)


def _judge_staged(connection: Connection) -> Iterable[int]:
    staged = Staged.objects.filter(connection=connection)
    decisions = defaultdict(list)
    for article, decision in staged.order_by("id").values_list("decision__article", "decision"):
        decisions[article].append(decision)
    staged.delete()
    for batch in bulk.batches(decisions):
        files = list(
            filter(None, archive.open_files(Article.objects.filter(pk__in=batch)).values())
        )
        for file in files:
            copies = {version.decision: version for version in file.versions}
            for decision in decisions[file.article]:
                file.judge(copies[decision])
        archive.save(files)
        yield from (file.article for file in files if file.changed or file.staged)


def _settle(articles: Iterable[int]) -> None:
    carried = Exists(Coverage.objects.filter(article=OuterRef("pk"), available=True))
    for batch in bulk.batches(sorted(articles)):
        Article.objects.filter(pk__in=batch).update(available=carried)
        publishing.settle(batch)


def _coverage(connection: Connection, filings: Sequence[archive.Filing]) -> dict[int, bulk.Row]:
    blank = {"connection_id": connection.pk, "version": 0, "available": False, "listed_in": 0}
    rows = {filing.file.article: blank | {"article_id": filing.file.article} for filing in filings}
    stored = Coverage.objects.filter(connection=connection, article__in=rows)
    return rows | {row["article_id"]: dict(row) for row in stored.values("article_id", *blank)}


def _save_coverage(coverage: dict[int, bulk.Row]) -> None:
    bulk.insert(Coverage, list(coverage.values()), replacing="article_id, connection_id")

"""Reading a feed until it is caught up: a snapshot if one is needed, then its changes."""

from datetime import datetime

from django.db.models import F

from editorial import bulk
from editorial.locks import press
from editorial.models import Article, Publication
from ingest.contentfeed import client, conflicts, importer, quota, wire
from ingest.contentfeed.models import Coverage, Position, Staged
from ingest.errors import UpstreamError
from ingest.models import Connection
from ingest.polling import Pass, Progress, obstacle

MOST_RESTARTS = 3  # In one pass.
LARGE = 1000  # Articles.


def poll(connection: Connection, progress: Progress) -> Pass:
    quota.require_allowance(connection)
    try:
        return _catch_up(connection, progress)
    finally:
        conflicts.review(connection)


def _catch_up(connection: Connection, progress: Progress) -> Pass:
    taken = restarts = 0
    caught_up = False
    while not caught_up:
        position, _ = Position.objects.get_or_create(connection=connection)
        if reason := _obstacle(connection):
            return Pass(reason, caught_up=False)
        doing = "Snapshot" if position.in_snapshot else "Changes"
        try:
            for batch in client.batches(connection, position):
                if not _commit(connection, position, batch):
                    break  # Another run has moved on, so start again from where it is.
                taken += len(batch.deliveries)
                progress(f"{doing}: {taken:,} articles read")
                caught_up = doing == "Changes" and not batch.last.has_more
                if batch.last.has_more and _obstacle(connection):
                    break
        except UpstreamError as error:
            restarts += 1
            if error.status != 410 or restarts > MOST_RESTARTS:
                raise
            with press():
                if _claim(position):
                    restart(connection)
    slower = quota.interval(connection)
    return Pass(
        f"Read {taken:,} {'article' if taken == 1 else 'articles'}." if taken else "Nothing new.",
        again_in=slower,
        wait_reason="It is polled more slowly, so that its quota lasts the day." if slower else "",
    )


def restart(connection: Connection) -> None:
    """Begin a new snapshot generation, which fences off every page that is on its way."""
    Staged.objects.filter(connection=connection).delete()
    Position.objects.filter(connection=connection).update(
        step=F("step") + 1,
        generation=F("generation") + 1,
        in_snapshot=True,
        cursor="",
        pages_staged=0,
        articles_staged=0,
    )


def details(connection: Connection) -> dict[str, str | int | datetime]:
    position = Position.objects.filter(connection=connection).first() or Position()
    snapshot = "Complete"
    if position.in_snapshot:
        staged = (
            f"{position.articles_staged:,} articles staged from {position.pages_staged:,} pages"
        )
        snapshot = staged if position.pages_staged else "Not started"
    return {"Snapshot": snapshot, "Conflicts": conflicts.of(connection).count()}


def _obstacle(connection: Connection) -> str:
    return obstacle(Connection.objects.get(pk=connection.pk))


def _claim(position: Position) -> bool:
    """The fence: only the run that holds the current step may move the position."""
    unmoved = Position.objects.filter(pk=position.pk, step=position.step)
    position.step += 1
    return bool(unmoved.update(step=position.step))


def _commit(connection: Connection, position: Position, batch: client.Batch) -> bool:
    page = batch.last
    ends_large_snapshot = (
        not page.has_more and position.in_snapshot and position.articles_staged > LARGE
    )
    if ends_large_snapshot:
        bulk.refresh_statistics()
    with press():
        if not _claim(position):
            return False
        if isinstance(page, wire.SnapshotPage):
            importer.stage(connection, position.generation, batch.deliveries)
            if not page.has_more:
                importer.finish_snapshot(connection, position.generation)
            position.in_snapshot = page.has_more
            position.snapshot_id = page.snapshot_id
            position.coverage_revision = page.coverage_revision
            position.pages_staged += batch.pages
            position.articles_staged += len(batch.deliveries)
        elif batch.deliveries:
            importer.apply_changes(connection, batch.deliveries)
        if ends_large_snapshot:
            bulk.refresh_statistics(Article, Publication, Coverage)
        position.cursor = page.next_cursor
        position.save()
        connection.mark_stored()
    return True

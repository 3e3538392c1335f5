"""Reading a feed until it is caught up: a snapshot if one is needed, then its changes."""

from datetime import datetime

from django.db.models import F

from editorial.locks import press
from ingest.contentfeed import client, conflicts, importer, quota, wire
from ingest.contentfeed.deliveries import Delivery
from ingest.contentfeed.models import Position, Staged
from ingest.errors import UpstreamError
from ingest.models import Connection
from ingest.polling import Pass, Progress, obstacle

MOST_RESTARTS = 3  # In one pass.


def poll(connection: Connection, progress: Progress) -> Pass:
    quota.require_allowance(connection)
    taken = restarts = 0
    asked: set[int] = set()
    while True:
        position, _ = Position.objects.get_or_create(connection=connection)
        if reason := obstacle(Connection.objects.get(pk=connection.pk)):
            return Pass(reason, caught_up=False)
        try:
            page, deliveries = client.fetch(connection, position)
        except UpstreamError as error:
            restarts += 1
            if error.status != 410 or restarts > MOST_RESTARTS:
                raise
            with press():
                if _claim(position):
                    restart(connection)
            continue
        asked.add(hash((position.generation, position.in_snapshot, position.cursor)))
        if (
            page.has_more
            and hash((position.generation, position.in_snapshot, page.next_cursor)) in asked
        ):
            raise UpstreamError(
                "The feed's cursor goes round in a circle.", next_step=client.BAD_PAGE
            )
        with press():
            if not _claim(position):
                asked.clear()
                continue  # Another run has moved on, so this page is obsolete.
            _commit(connection, position, page, deliveries)
        taken += len(deliveries)
        progress(f"{'Snapshot' if position.in_snapshot else 'Changes'}: {taken:,} articles read")
        if not position.in_snapshot and not page.has_more:
            break
    conflicts.review(connection)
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


def _claim(position: Position) -> bool:
    unmoved = Position.objects.filter(pk=position.pk, step=position.step)
    return bool(unmoved.update(step=position.step + 1))


def _commit(
    connection: Connection, position: Position, page: client.Page, deliveries: list[Delivery]
) -> None:
    moved: dict[str, object] = {"cursor": page.next_cursor}
    if isinstance(page, wire.SnapshotPage):
        importer.stage(connection, position.generation, deliveries)
        if not page.has_more:
            importer.finish_snapshot(connection, position.generation)
        moved |= {
            "in_snapshot": page.has_more,
            "snapshot_id": page.snapshot_id,
            "coverage_revision": page.coverage_revision,
            "pages_staged": position.pages_staged + 1,
            "articles_staged": position.articles_staged + len(deliveries),
        }
    elif deliveries:
        importer.apply_changes(connection, deliveries)
    Position.objects.filter(pk=position.pk).update(**moved)
    if not connection.has_stored:
        connection.update(has_stored=True)

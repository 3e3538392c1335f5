"""Reading a feed until it is caught up: a snapshot if one is needed, then its changes."""

from contextlib import suppress
from datetime import datetime

from django.utils import timezone

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.models import Article, Publication
from ingest.kinds.contentfeed import (
    client,
    conflicts,
    importer,
    items,
    lookahead,
    positions,
    quota,
    wire,
)
from ingest.kinds.contentfeed.lookahead import Lookahead
from ingest.kinds.contentfeed.models import Coverage, Position, Sighting
from ingest.models import Connection
from ingest.network.errors import UpstreamError
from ingest.schedule.polling import PollResult, Progress, obstacle

MOST_RESTARTS = 3  # In one pass.
LARGE = 1000  # Articles.


def poll(connection: Connection, progress: Progress) -> PollResult:
    quota.require_allowance(connection)
    try:
        return Reading(connection, progress).catch_up()
    finally:
        conflicts.review(connection)


class Reading:
    """One pass over a feed."""

    def __init__(self, connection: Connection, progress: Progress) -> None:
        self.connection, self.progress = connection, progress
        self.taken = self.restarts = 0
        self.rechecked = False

    def catch_up(self) -> PollResult:
        caught_up = False
        while not caught_up:
            position, _ = Position.objects.get_or_create(connection=self.connection)
            if reason := _obstacle(self.connection):
                return PollResult(reason, caught_up=False, asked=False)
            with suppress(positions.Overtaken):
                caught_up = self._read_or_recover(position)
        slower, taken = quota.interval(self.connection), self.taken
        read = f"Read {taken:,} {'article' if taken == 1 else 'articles'}."
        return PollResult(
            read if taken else "Nothing new.",
            again_in=slower,
            wait_reason=quota.SLOWER if slower else "",
        )

    def _read_or_recover(self, position: Position) -> bool:
        try:
            return self._read(position)
        except UpstreamError as error:
            if isinstance(error, client.BadPage) and (sound := items.take_downs(error.items)):
                with publication_lock():
                    positions.claim(position)
                    importer.take_down(self.connection, sound)
                error.again_in = self.connection.every
            self.restarts += 1
            if error.status != 410 or self.restarts > MOST_RESTARTS:
                raise
        with publication_lock():
            positions.claim(position)
            positions.restart(self.connection)
        return False

    def _read(self, position: Position) -> bool:
        """The rest of the snapshot or of the changes. True if the feed is then caught up."""
        connection, ahead = self.connection, Lookahead(self.connection, position)
        if ahead.wants_snapshot() and self._recheck(position):
            return False
        if ahead.skips_bad_page():
            ahead.read_on()
        endpoint, doing = ("snapshot", "Snapshot") if position.in_snapshot else ("items", "Changes")
        pin = (position.snapshot_id, position.coverage_revision)
        for batch in client.batches(connection, endpoint, position.cursor, pin):
            if bad := lookahead.unmended(connection, batch.items):
                ahead = Lookahead(connection, position)
                ahead.stop_at(batch, bad)
                ahead.read_on()
                return False
            _commit(connection, position, batch)
            self.taken += len(batch.items)
            self.progress(f"{doing}: {self.taken:,} articles read")
            if batch.last.has_more and _obstacle(connection):
                return False
        return endpoint == "items" and not (position.in_doubt and self._recheck(position))

    def _recheck(self, position: Position) -> bool:
        """Start a snapshot of our own accord, unless there has been one too lately."""
        if self.rechecked or not positions.can_afford_snapshot(self.connection, position):
            return False
        with publication_lock():
            positions.claim(position)
            position.rechecked_at, self.rechecked = timezone.now(), True
            position.save()
            positions.restart(self.connection)
        return True


def restart(connection: Connection) -> None:
    positions.restart(connection)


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


def _commit(connection: Connection, position: Position, batch: client.Batch) -> None:
    page = batch.last
    ends_large_snapshot = (
        not page.has_more and position.in_snapshot and position.articles_staged > LARGE
    )
    if ends_large_snapshot:
        bulk.refresh_statistics()
    with publication_lock():
        positions.claim(position)
        deliveries = lookahead.with_foresight(connection, batch.deliveries)
        if superseded := batch.bad_items:
            importer.take_down(connection, items.take_downs(superseded))
        if isinstance(page, wire.SnapshotPage):
            passed_over = [item.upstream_id for item in superseded]
            importer.keep_listed(connection, position.generation, passed_over)
            importer.stage(connection, position.generation, deliveries)
            if not page.has_more:
                importer.finish_snapshot(connection, position.generation)
            position.in_snapshot = page.has_more
            position.snapshot_id = page.snapshot_id
            position.coverage_revision = page.coverage_revision
            position.pages_staged += batch.pages
            position.articles_staged += len(deliveries)
        else:
            if deliveries:
                position.in_doubt |= importer.apply_changes(connection, deliveries)
            if not page.has_more:
                Sighting.objects.filter(connection=connection).delete()
        if ends_large_snapshot:
            bulk.refresh_statistics(Article, Publication, Coverage)
        position.cursor, position.lookahead = page.next_cursor, None
        position.save()
        connection.mark_stored()

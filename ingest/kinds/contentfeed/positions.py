"""Moving a feed's position, so that no late worker can."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F
from django.utils import timezone

from editorial.database.locks import publication_lock
from ingest.kinds.contentfeed.models import Coverage, Position, SeenAhead, StagedVersion
from ingest.models import Connection

PAGE = 50  # Articles.
POLLS_PER_PAGE = 4  # So that snapshots of our own accord add a quarter to the requests at most.


class PositionMoved(Exception):
    """Another run has moved on, so start again from where it is."""


@contextmanager
def claimed(position: Position) -> Iterator[None]:
    """A transaction under `publication_lock`, for the run that holds the current step alone."""
    with publication_lock():
        unmoved = Position.objects.filter(pk=position.pk, step=position.step)
        position.step += 1
        if not unmoved.update(step=position.step):
            raise PositionMoved
        yield


def restart(connection: Connection) -> None:
    """Begin a new snapshot generation, which fences off every page that is on its way."""
    StagedVersion.objects.filter(connection=connection).delete()
    SeenAhead.objects.filter(connection=connection).delete()
    Position.objects.filter(connection=connection).update(
        step=F("step") + 1,
        generation=F("generation") + 1,
        in_snapshot=True,
        cursor="",
        pages_staged=0,
        articles_staged=0,
        lookahead=None,
        in_doubt=False,
    )


def can_afford_snapshot(connection: Connection, position: Position) -> bool:
    """One that neither the feed nor a person has asked for."""
    if not position.rechecked_at:
        return True
    carried = Coverage.objects.filter(connection=connection).count()
    pages = max(position.pages_staged, carried // PAGE, 1)
    since = abs((timezone.now() - position.rechecked_at).total_seconds())
    return since >= pages * POLLS_PER_PAGE * connection.every

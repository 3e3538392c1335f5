"""One poll of a feed: list its sources, then carry on an import."""

from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from editorial.database.locks import named_lock
from ingest.kinds.sources import import_runner, local_copy
from ingest.kinds.sources.models import Import
from ingest.models import Connection
from ingest.schedule.polling import PollResult, Progress

KEEP_PREVIEWS = timedelta(days=1)
KEEP_RESULTS = timedelta(days=30)


def poll(connection: Connection, progress: Progress) -> PollResult:
    _prune(connection)
    running = connection.imports.filter(state=Import.State.RUNNING)
    with named_lock(f"import {connection.pk}", wait=False) as alone:
        summary = f"Listed {len(local_copy.refresh(connection)):,} sources."
        # The newest goes first: a short list should not wait hours behind a long one.
        if not (job := running.first()):
            return PollResult(summary)
        wait = import_runner.add_rows(job, progress) if alone else 1
    tally = job.tally()
    summary += f" Importing {job}: {tally['added']:,} added, {tally['waiting']:,} to go."
    if not running.exists():
        return PollResult(summary)
    reason = "An import is under way, at the pace that the service allows."
    return PollResult(summary, caught_up=False, again_in=wait, wait_reason=reason)


def _prune(connection: Connection) -> None:
    now = timezone.now()
    old = Q(created_at__lt=now - KEEP_RESULTS)
    unstarted = Q(created_at__lt=now - KEEP_PREVIEWS, state=Import.State.PREVIEW)
    connection.imports.filter(old | unstarted).exclude(state=Import.State.RUNNING).delete()

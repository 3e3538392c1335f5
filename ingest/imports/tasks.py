"""The worker's part in an import. The tick wakes it, so a killed import goes on by itself."""

from collections.abc import Callable

from celery import shared_task
from django.dispatch import receiver

from editorial.database.locks import named_lock
from ingest.imports.models import RUNNING, SiteImport, UploadPiece
from ingest.signals import housekeeping

LOCK = "import jobs"  # One at a time, which bounds a worker's memory.


def start_what_is_due(start: Callable[..., object]) -> None:
    if SiteImport.objects.filter(state__in=RUNNING).exists():
        with named_lock(LOCK, wait=False) as free:
            pass
        if free:
            start(carry_out_imports)


@shared_task
def carry_out_imports() -> None:
    from ingest.imports import jobs  # Most workers never need the readers in their memory.

    with named_lock(LOCK, wait=False) as alone:
        if alone and (job := SiteImport.objects.filter(state__in=RUNNING).order_by("pk").first()):
            jobs.carry_out(job)


@receiver(housekeeping)
def discard_old_uploads(**_: object) -> None:
    if UploadPiece.objects.exists():
        from ingest.imports import jobs

        jobs.discard_old()

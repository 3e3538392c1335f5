import gc
import sys

from django.apps import AppConfig
from django.db import transaction

from editorial.signals import erasing
from ingest.signals import housekeeping


class PortalConfig(AppConfig):
    name = "portal"

    def ready(self) -> None:
        # By default Python looks for cycles after every 700 new objects: a tenth of an import.
        gc.set_threshold(20_000)
        sys.setswitchinterval(0.0005)  # Or each query waits 5 ms for a thread that computes.
        erasing.connect(_vacuum_erased_words)
        housekeeping.connect(_vacuum_erased_words)


def _vacuum_erased_words(**_: object) -> None:
    from portal.maintenance import vacuum

    transaction.on_commit(vacuum.purge, robust=True)

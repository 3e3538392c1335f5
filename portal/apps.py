from typing import Any

from django.apps import AppConfig
from django.db import transaction


class PortalConfig(AppConfig):
    name = "portal"

    def ready(self) -> None:
        from editorial.decisions.verbs import erasing
        from ingest.signals import housekeeping

        erasing.connect(_vacuum_erased_words)
        housekeeping.connect(_vacuum_erased_words)


def _vacuum_erased_words(**_: Any) -> None:
    from portal.maintenance import vacuum

    transaction.on_commit(vacuum.purge, robust=True)

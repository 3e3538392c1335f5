from typing import Any

from django.apps import AppConfig
from django.db import transaction


class PortalConfig(AppConfig):
    name = "portal"

    def ready(self) -> None:
        from editorial.decisions.verbs import erasing
        from ingest.signals import housekeeping

        erasing.connect(_purge_remnants)
        housekeeping.connect(_purge_remnants)


def _purge_remnants(**_: Any) -> None:
    from portal.maintenance import remnants

    transaction.on_commit(remnants.purge, robust=True)

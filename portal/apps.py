from django.apps import AppConfig
from django.db import transaction

from editorial.signals import erasing
from ingest.signals import housekeeping


class PortalConfig(AppConfig):
    name = "portal"

    def ready(self) -> None:
        erasing.connect(_vacuum_erased_words)
        housekeeping.connect(_vacuum_erased_words)


def _vacuum_erased_words(**_: object) -> None:
    from portal.maintenance import vacuum

    transaction.on_commit(vacuum.purge, robust=True)

from django.apps import AppConfig


class WireConfig(AppConfig):
    name = "ingest.kinds.wire"

    def ready(self) -> None:
        from editorial.signals import erasing
        from ingest.kinds.wire import expiry
        from ingest.signals import housekeeping

        erasing.connect(expiry.erase)
        housekeeping.connect(expiry.drop_untouched)

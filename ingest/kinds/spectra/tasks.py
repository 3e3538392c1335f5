"""What must go on even while a connection is paused."""

from django.dispatch import receiver

from ingest.kinds.spectra import cache, poll
from ingest.models import Connection
from ingest.signals import housekeeping


@receiver(housekeeping)
def keep_house(**signal: object) -> None:
    cache.prune()
    for connection in Connection.objects.in_use().filter(kind=Connection.Kind.SPECTRA):
        poll.review_expiry(connection)

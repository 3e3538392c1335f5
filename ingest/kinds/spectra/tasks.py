"""Drops old replies from the cache, even while every connection is paused."""

from django.dispatch import receiver

from ingest.kinds.spectra import cache
from ingest.signals import housekeeping


@receiver(housekeeping)
def prune_cache(**signal: object) -> None:
    cache.prune()

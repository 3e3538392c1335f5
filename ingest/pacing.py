"""Rate limits that hold across every process and node."""

import time

from django.db import transaction

from ingest.models import Pace


def take(name: str, *, limit: int, seconds: float = 60) -> float:
    """Claim one of `limit` requests in any `seconds`. Returns 0, or how long until one is free."""
    with transaction.atomic():
        pace, _ = Pace.objects.select_for_update().get_or_create(name=name)
        now = time.time()
        recent: list[float] = [moment for moment in pace.moments if moment > now - seconds]
        if len(recent) >= limit:
            return recent[-limit] + seconds - now
        pace.moments = [*recent, now]
        pace.save()
        return 0

"""Rate limits that hold across every process and node."""

import time

from django.db import transaction

from ingest.models import Pace
from ingest.schedule import clock


def take(name: str, *, limit: int, seconds: float = 60) -> float:
    """Claim one of `limit` requests in any `seconds`. Returns 0, or how long until one is free."""
    with transaction.atomic():
        pace, _ = Pace.objects.select_for_update().get_or_create(name=name)
        now = time.time()
        # Those that a fast clock dated are forgotten.
        latest = now + clock.SKEW.total_seconds()
        recent: list[float] = [at for at in pace.moments if now - seconds < at <= latest]
        if len(recent) >= limit:
            return recent[-limit] + seconds - now
        pace.moments = [*recent, now]
        pace.save()
        return 0

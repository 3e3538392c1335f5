"""Reading stored times, though the clock may have been set back since they were written."""

from datetime import datetime, timedelta

from django.utils import timezone

SKEW = timedelta(seconds=2)  # How far the clocks of two nodes may differ and still count as right.


def is_ahead(at: datetime) -> bool:
    """Whether something that has happened is dated in the future."""
    return at > timezone.now() + SKEW


def seconds_left(until: datetime | None, length: timedelta) -> float:
    """What remains of a wait. 0 if it starts in the future, as after a clock is set back."""
    if until is None or is_ahead(until - length):
        return 0
    return max((until - timezone.now()).total_seconds(), 0)


def rest_of_day() -> timedelta:
    """In UTC."""
    now = timezone.now()
    return now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1) - now

"""When a SPECTRA credential ends, and when to start renewing it."""

import calendar
from datetime import UTC, datetime, timedelta, timezone

WAT = timezone(timedelta(hours=1), "WAT")
LIFETIME_MONTHS = 5
# Days before expiry, nearest first, with what the renewal procedure asks for at each.
REMINDERS = {
    0: "Connect it again with a renewed credential.",
    7: "Switch to the renewed credential now.",
    14: "Escalate the renewal if it has not been approved.",
    30: "Ask SPECTRA for a renewal: it needs approval and secure delivery.",
}


def expiry(issued_at: datetime) -> datetime:
    """Five calendar months on, at the same UTC time; a shorter month gives its last day."""
    issued = issued_at.astimezone(UTC)
    years, month_index = divmod(issued.month - 1 + LIFETIME_MONTHS, 12)
    year, month = issued.year + years, month_index + 1
    return issued.replace(year, month, min(issued.day, calendar.monthrange(year, month)[1]))


def reminder(issued_at: datetime, now: datetime) -> int | None:
    """The nearest reminder reached: 30, 14 or 7 days, 0 once expired, None before the first."""
    left = expiry(issued_at) - now
    return next((days for days in REMINDERS if left <= timedelta(days=days)), None)


def warning(issued_at: datetime, days: int) -> str:
    when = f"expires within {days} days, at" if days else "expired at"
    return f"The SPECTRA credential {when} {in_both_zones(expiry(issued_at))}."


def in_both_zones(when: datetime) -> str:
    utc, wat = (f"{when.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}" for zone in (UTC, WAT))
    return f"{utc} ({wat})"

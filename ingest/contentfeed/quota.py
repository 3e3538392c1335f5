"""An organization's daily allowance of requests, which all its feeds share."""

from datetime import UTC, datetime, time, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from ingest.contentfeed.models import Quota
from ingest.errors import Advice, UpstreamError
from ingest.models import Connection, utc_today
from ingest.polling import DEFAULT_WAIT

REMEMBERED = timedelta(days=7)  # After that, find out whether the allowance has grown.
SPENT = "The organization's daily quota of requests is used up (429 quota_exceeded)."


def exhausted(connection: Connection, retry_after: float | None) -> None:
    until = timezone.now() + timedelta(seconds=DEFAULT_WAIT if retry_after is None else retry_after)
    feeds = _feeds(connection)
    known = {"held_until": until, "requests": sum(feed.requests_today for feed in feeds)}
    Quota.objects.update_or_create(organization=connection.organization, defaults=known)
    feeds.exclude(not_before__gt=until).update(not_before=until)


def require_allowance(connection: Connection) -> None:
    """A feed that was connected after the 429 waits too."""
    quota = Quota.objects.filter(organization=connection.organization).first()
    if quota and (wait := (quota.held_until - timezone.now()).total_seconds()) > 0:
        raise UpstreamError(SPENT, Advice.WAIT, retry_after=wait)


def interval(connection: Connection) -> float | None:
    """Seconds between polls that make the allowance last the day, if more than were asked for."""
    now = timezone.now()
    recent = Quota.objects.filter(
        organization=connection.organization, held_until__gt=now - REMEMBERED
    )
    if not (quota := recent.first()):
        return None
    feeds = _feeds(connection)
    left = quota.requests - sum(feed.requests_today for feed in feeds)
    if left < 0:  # More were allowed than that 429 suggested.
        recent.delete()
        return None
    midnight = datetime.combine(utc_today() + timedelta(days=1), time(), UTC)
    rest_of_day = (midnight - now).total_seconds()
    polling = sum(not (feed.retired or feed.paused) for feed in feeds)
    seconds = min(rest_of_day, rest_of_day * polling / (left + 1))
    return seconds if seconds > connection.every else None


def _feeds(connection: Connection) -> QuerySet[Connection]:
    return Connection.objects.filter(kind=connection.kind, organization=connection.organization)

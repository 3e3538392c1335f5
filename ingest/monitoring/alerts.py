"""Alerts: one stays open for each cause, until the cause is gone."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import transaction
from django.utils import timezone

from editorial.manuscripts.words import printable
from editorial.roles import Can, may
from editorial.signedlog import backlog
from ingest.models import Alert, Connection


@transaction.atomic
def raise_alert(connection: Connection | None, code: str, *, cause: str, next_step: str) -> None:
    """A retired connection gets none, even from a poll under way: nothing would close it."""
    in_use = Connection.objects.in_use().select_for_update(no_key=True)
    if connection and not in_use.filter(pk=connection.pk).exists():
        return
    words = {"cause": printable(cause), "next_step": next_step}
    Alert.objects.update_or_create(connection=connection, code=code, closed_at=None, defaults=words)


def close_alerts(connection: Connection, *codes: str) -> None:
    alerts = connection.alerts.open().filter(code__in=codes)
    if alerts.exists():  # Most polls have none, and need not wait for the write lock.
        alerts.update(closed_at=timezone.now())


def review_log() -> None:
    """Store the warning that events stay unsigned, so that it is mailed like any other alert."""
    if cause := backlog.warning():
        raise_alert(None, "unsigned", cause=cause, next_step=backlog.NEXT_STEP)
    elif (ended := Alert.objects.open().filter(connection=None)).exists():
        ended.update(closed_at=timezone.now())


def mail_alerts() -> None:
    """Tell the admins of each new alert, once. The caller keeps two runs from overlapping."""
    for alert in Alert.objects.open().filter(mailed=False).select_related("connection"):
        people = User.objects.filter(is_active=True).exclude(email="")
        send_mail(
            f"Imprimatur: {alert.connection or 'the signed log'} needs attention",
            f"{alert.cause}\n\n{alert.next_step}\n\n{settings.PORTAL_URL}/dashboard/\n",
            None,
            [user.email for user in people if may(user, Can.MANAGE_CONNECTIONS)],
        )
        Alert.objects.filter(pk=alert.pk).update(mailed=True)

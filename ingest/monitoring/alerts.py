"""Alerts: one stays open for each cause, until the cause is gone."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.utils import timezone

from editorial.manuscripts.words import printable
from editorial.roles import Can, may
from ingest.models import Alert, Connection


def raise_alert(connection: Connection, code: str, *, cause: str, next_step: str) -> None:
    words = {"cause": printable(cause), "next_step": next_step}
    Alert.objects.update_or_create(connection=connection, code=code, closed_at=None, defaults=words)


def close_alerts(connection: Connection, *codes: str) -> None:
    alerts = connection.alerts.open().filter(code__in=codes)
    if alerts.exists():  # Most polls have none, and need not wait for the write lock.
        alerts.update(closed_at=timezone.now())


def mail_alerts() -> None:
    """Tell the admins of each new alert, once. The caller keeps two runs from overlapping."""
    for alert in Alert.objects.open().filter(mailed=False).select_related("connection"):
        people = User.objects.filter(is_active=True).exclude(email="")
        send_mail(
            f"Imprimatur: {alert.connection} needs attention",
            f"{alert.cause}\n\n{alert.next_step}\n\n{settings.PORTAL_URL}/dashboard/\n",
            None,
            [user.email for user in people if may(user, Can.MANAGE_CONNECTIONS)],
        )
        Alert.objects.filter(pk=alert.pk).update(mailed=True)

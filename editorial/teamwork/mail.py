"""Mailing notifications: all that wait for one person go as one message."""

import logging
from datetime import timedelta
from smtplib import SMTPDataError, SMTPRecipientsRefused

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import EmailMessage
from django.db.models import QuerySet
from django.utils import timezone

from editorial.models import Site
from editorial.roles import Can
from editorial.teamwork.models import Notification
from editorial.teamwork.notifications import QUIET
from editorial.teamwork.people import who_may

FIRST_WAIT = timedelta(seconds=10)
LONGEST_WAIT = QUIET
MOST_FAILURES = 300  # About three days.
MOST_LINES = 20

logger = logging.getLogger(__name__)


def due() -> QuerySet[Notification]:
    """A time further off than any wait means that the clock has been set back."""
    now = timezone.now()
    queued = Notification.objects.filter(mail_at__isnull=False)
    return queued.exclude(mail_at__gt=now, mail_at__lte=now + LONGEST_WAIT)


def send_due() -> None:
    """One caller at a time. No transaction is open while the mail server is waited for."""
    staff = who_may(Can.DRAFT).exclude(email="")
    due().exclude(person__in=staff).update(mail_at=None)
    for person in staff.filter(pk__in=due().values("person")):
        queued = Notification.objects.filter(person=person, mail_at__isnull=False)
        if not (waiting := list(queued.order_by("pk"))):
            continue
        taken = queued.filter(pk__in=[notification.pk for notification in waiting])
        try:
            _message(person, waiting).send()
        except (SMTPRecipientsRefused, SMTPDataError, ValueError) as error:  # Of this one alone.
            _try_later(taken, error)
        except OSError as error:  # The others would only wait for the same failure.
            _try_later(due(), error)
            return
        else:
            taken.update(mail_at=None)


def _try_later(failed: QuerySet[Notification], error: Exception) -> None:
    logger.warning("Notifications could not be mailed: %s", error)
    for failures in sorted(set(failed.values_list("mail_failures", flat=True)), reverse=True):
        wait = min(FIRST_WAIT * 2 ** min(failures, 10), LONGEST_WAIT)
        again = timezone.now() + wait if failures < MOST_FAILURES else None
        failed.filter(mail_failures=failures).update(mail_at=again, mail_failures=failures + 1)


def _message(person: User, waiting: list[Notification]) -> EmailMessage:
    url, more = settings.PORTAL_URL, len(waiting) - MOST_LINES
    subject = waiting[0].text if len(waiting) == 1 else f"{len(waiting):,} things concern you"
    parts = [f"{each.text}:\n{url}{each.path}" for each in waiting[:MOST_LINES]]
    parts += [f"And {more:,} more."] * (more > 0)
    parts += [f"See them all, and choose which are mailed:\n{url}/desk/notifications/"]
    return EmailMessage(
        " ".join(f"{Site.current().name}: {subject}".split()),
        "\n\n".join(parts) + "\n",
        to=[person.email],
        headers={"Auto-Submitted": "auto-generated"},
    )

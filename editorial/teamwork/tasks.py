"""Two tasks, so that a mail server that hangs delays nobody's list."""

from collections.abc import Callable

from celery import shared_task
from django.conf import settings

from editorial.database.locks import named_lock
from editorial.teamwork import announcements, mail, notifications, presence, preview_links


def start_what_is_due(start: Callable[..., object]) -> None:
    if announcements.are_due():
        start(announce)
    if settings.PORTAL_SENDS_MAIL and mail.due().exists():
        start(send_mail)


@shared_task
def announce() -> None:
    with named_lock("announcements", wait=False) as alone:
        if alone:
            announcements.announce()


@shared_task
def send_mail() -> None:
    with named_lock("notification mail", wait=False) as alone:
        if alone:
            mail.send_due()


def delete_old() -> None:
    notifications.delete_old()
    presence.delete_old()
    preview_links.delete_old()

"""Telling staff what concerns them. Call it in the transaction of the cause, so both commit."""

from collections.abc import Iterable
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from editorial.database.locks import publication_lock
from editorial.models import Article
from editorial.roles import Can
from editorial.teamwork.models import MailChoice, Notification
from editorial.teamwork.people import who_may
from editorial.teamwork.reasons import WORDING, Reason

KEPT_FOR = timedelta(days=90)
# Someone is not told the same thing twice within this time, unless they have read it.
QUIET = timedelta(minutes=15)


def notify(
    people: Iterable[User],
    reason: Reason,
    *,
    article: Article | None = None,
    actor: User | None = None,
    text: str = "",
    path: str = "",
) -> None:
    """Add a line to the list of each but the `actor`, and queue mail to those who want it.

    The `text` replaces the reason's own wording. It is mailed, so it must not quote an article.
    The line links to the `path`, or else to the article's review page.
    """
    if not (told := {person for person in people if person != actor}):
        return
    now, text = timezone.now(), text or WORDING[reason].format(actor=actor)
    path = path or (review_path(article) if article else "/desk/")
    recent = Notification.objects.filter(
        person__in=told, read=False, reason=reason, at__gt=now - QUIET
    )
    know = set(recent.filter(path=path, text=text).values_list("person", flat=True))
    # Take-downs may come page after page. The first is mailed at once, and the rest together.
    later = set(recent.values_list("person", flat=True)) if reason == Reason.WITHDRAWN else set()
    choices = MailChoice.objects.filter(person__in=told, muted=reason)
    muted = set(choices.values_list("person", flat=True))
    mail_at = {
        person: now + QUIET if person.pk in later else now
        for person in told
        if can_mail(person) and person.pk not in muted
    }
    Notification.objects.bulk_create(
        Notification(
            person=person,
            reason=reason,
            text=text,
            path=path,
            article=article,
            at=now,
            mail_at=mail_at.get(person),
        )
        for person in told
        if person.pk not in know
    )


def notify_editors(
    reason: Reason,
    *,
    article: Article | None = None,
    actor: User | None = None,
    text: str = "",
    path: str = "",
) -> None:
    notify(who_may(Can.DECIDE), reason, article=article, actor=actor, text=text, path=path)


def review_path(article: Article) -> str:
    return f"/desk/articles/{article.key}/"


def can_mail(person: User) -> bool:
    return bool(settings.PORTAL_SENDS_MAIL and person.email)


def choose_mail(person: User, *, muted: Iterable[Reason]) -> None:
    """This also stops what is queued for those reasons."""
    with publication_lock():
        choices = MailChoice.objects.filter(person=person)
        choices.delete()
        MailChoice.objects.bulk_create(MailChoice(person=person, muted=each) for each in muted)
        queued = Notification.objects.filter(person=person, mail_at__isnull=False)
        queued.filter(reason__in=choices.values("muted")).update(mail_at=None)


def mark_read(person: User, **which: object) -> None:
    unread = Notification.objects.filter(person=person, read=False, **which)
    if unread.exists():  # Mostly there are none, and a page need not wait for the write lock.
        unread.update(read=True, mail_at=None)


def delete_old() -> None:
    Notification.objects.filter(at__lt=timezone.now() - KEPT_FOR).delete()

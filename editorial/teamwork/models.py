import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.dispatch import receiver
from django.utils import timezone

from editorial.models import Article, Decision, Manuscript
from editorial.signals import erasing
from editorial.vocabulary import State, Verdict

USER = settings.AUTH_USER_MODEL


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def open(self) -> "AssignmentQuerySet":
        """Those on which no editor has yet had the last word."""
        settled = Decision.objects.filter(
            article=OuterRef("article"),
            editor__isnull=False,
            verdict__in=[Verdict.PUBLISH, Verdict.REINSTATE, Verdict.REJECT, Verdict.WITHDRAW],
            decided_at__gt=OuterRef("assigned_at"),
        )
        return self.filter(~Exists(settled) | Q(article__state__in=[State.REVIEW, State.RETURNED]))


class Assignment(models.Model):
    article = models.OneToOneField(Article, models.CASCADE, primary_key=True, related_name="+")
    person = models.ForeignKey(USER, models.PROTECT, related_name="+")
    due_at = models.DateTimeField(null=True, db_index=True)
    assigned_at = models.DateTimeField(default=timezone.now)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    @property
    def is_late(self) -> bool:
        return bool(self.due_at and self.due_at < timezone.now())


class Comment(models.Model):
    """The first of a thread, or a reply to it. Only the first has a quote, and is resolved."""

    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    manuscript = models.ForeignKey(Manuscript, models.CASCADE, related_name="+", db_index=False)
    thread = models.ForeignKey("self", models.CASCADE, null=True, related_name="replies")
    author = models.ForeignKey(USER, models.PROTECT, related_name="+", db_index=False)
    quote = models.TextField(blank=True)
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    resolved_by = models.ForeignKey(
        USER, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta:
        default_permissions = ()


class Presence(models.Model):
    """One browser tab that has an article's writing or review page open."""

    tab = models.CharField(max_length=20, primary_key=True)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    person = models.ForeignKey(USER, models.CASCADE, related_name="+", db_index=False)
    writing = models.BooleanField()
    seen_at = models.DateTimeField()

    transient = True

    class Meta:
        default_permissions = ()


def new_nonce() -> str:
    return secrets.token_hex(16)


class PreviewLinkQuerySet(models.QuerySet["PreviewLink"]):
    def alive(self) -> "PreviewLinkQuerySet":
        """A withdrawal ends a link for good, even if the article is reinstated."""
        withdrawals = Decision.objects.filter(
            article=OuterRef("article"), verdict=Verdict.WITHDRAW, pk__gt=OuterRef("last_decision")
        )
        return self.filter(~Exists(withdrawals), expires_at__gt=timezone.now()).exclude(
            article__state__in=[State.WITHDRAWN, State.ERASED]
        )


class PreviewLink(models.Model):
    """Its address is its nonce, signed: the database alone does not give it away."""

    nonce = models.CharField(max_length=32, unique=True, default=new_nonce)
    article = models.ForeignKey(Article, models.CASCADE, related_name="+")
    manuscript = models.ForeignKey(Manuscript, models.CASCADE, related_name="+", db_index=False)
    last_decision = models.BigIntegerField()  # On the article, when the link was made.
    recipient = models.CharField(max_length=100)
    made_by = models.ForeignKey(USER, models.PROTECT, related_name="+", db_index=False)
    made_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    opened_at = models.DateTimeField(null=True)  # As last written to the audit log.

    objects = PreviewLinkQuerySet.as_manager()
    transient = True  # Like a sign-in: restoring a backup must not undo a revocation.

    class Meta:
        default_permissions = ()


class Notification(models.Model):
    """One line in someone's list. It holds none of an article's words, so it can be mailed."""

    person = models.ForeignKey(USER, models.CASCADE, related_name="+", db_index=False)
    reason = models.CharField(max_length=20)  # A `Reason`.
    text = models.TextField()
    path = models.TextField()
    article = models.ForeignKey(Article, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now, db_index=True)
    read = models.BooleanField(default=False)
    mail_at = models.DateTimeField(null=True)  # Set while it waits to be mailed.
    mail_failures = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["person", "id"], name="notifications_of_person"),
            models.Index(fields=["person"], condition=Q(read=False), name="notifications_unread"),
            models.Index(
                fields=["mail_at"], condition=Q(mail_at__isnull=False), name="notifications_to_mail"
            ),
        ]


class MailChoice(models.Model):
    """A reason for which this person wants no mail."""

    person = models.ForeignKey(USER, models.CASCADE, related_name="+", db_index=False)
    muted = models.CharField(max_length=20)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["person", "muted"], name="muted_once")]


class LastAnnounced(models.Model):
    """The last publication event that staff were told of. One row, or none before the first."""

    number = models.BigIntegerField()

    class Meta:
        default_permissions = ()


@receiver(erasing)
def _delete_for_erased_article(article: Article, **_: Any) -> None:
    for model in (Comment, Assignment, Presence, PreviewLink, Notification):
        model._default_manager.filter(article=article).delete()

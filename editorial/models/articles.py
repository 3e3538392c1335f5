import secrets
from typing import Any, get_origin, get_type_hints

import msgspec
from django.conf import settings
from django.db import models
from django.dispatch import receiver
from django.utils import timezone

from editorial import origins
from editorial.manuscripts.words import FIELDS, Words
from editorial.signals import erasing
from editorial.vocabulary import Attention, Kind, State, Verdict


def new_key() -> str:
    return secrets.token_hex(10)


class ArticleQuerySet(models.QuerySet["Article"]):
    def arrived(self) -> "ArticleQuerySet":
        """All but those that an unfinished snapshot has staged."""
        return self.exclude(state=State.STAGED)


class Article(models.Model):
    key = models.CharField(max_length=20, unique=True, default=new_key)
    origin = models.CharField(max_length=20, choices=origins.choices, default=origins.OWN.name)
    kind = models.CharField(max_length=5, choices=Kind, default=Kind.STORY)
    source = models.CharField(max_length=100, blank=True)  # The connection that first brought it.
    # Upstream ids are unique only within a scope. An own story has no id, so gets a random scope.
    scope = models.CharField(max_length=250, default=new_key)
    upstream_id = models.CharField(max_length=200, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # The section that it arrived with, such as a match report's sport. It is not among its words.
    default_section = models.CharField(max_length=80, blank=True)
    in_footer = models.BooleanField(default=True)  # Whether every footer links a standing page.

    # What the gate reads, besides the editors' decisions.
    manuscript = models.ForeignKey(
        "Manuscript", models.PROTECT, null=True, related_name="+", verbose_name="latest manuscript"
    )
    ruling = models.ForeignKey(
        "Decision",
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The publisher's decision that governs.",
    )
    conflicting = models.ForeignKey(
        "Decision",
        models.PROTECT,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The other copy, while there is a conflict.",
    )
    available = models.BooleanField(default=True)
    embargo = models.DateTimeField(null=True, help_text="When its agency's embargo ends.")
    draft = models.BooleanField(default=False, help_text="Its writer has not handed it in yet.")

    true_date = models.DateTimeField(
        null=True, help_text="When it was first published, if that was before it came here."
    )

    # What the gate derives.
    state = models.CharField(max_length=11, choices=State, default=State.STAGED)
    staged_state = models.CharField(max_length=11, choices=State, blank=True, editable=False)
    attention = models.CharField(max_length=8, choices=Attention, blank=True)
    due_at = models.DateTimeField(null=True)
    changed_at = models.DateTimeField(default=timezone.now)

    objects = ArticleQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["upstream_id", "scope"], name="one_per_upstream_id")
        ]
        indexes = [
            models.Index(fields=["state", "changed_at"]),
            models.Index(fields=["attention"]),
            models.Index(
                fields=["changed_at"], condition=models.Q(draft=True), name="articles_in_draft"
            ),
            models.Index(
                fields=["due_at"], condition=models.Q(due_at__isnull=False), name="articles_due"
            ),
        ]

    def __str__(self) -> str:
        return self.upstream_id or self.key

    @property
    def origin_rules(self) -> origins.Origin:
        return origins.BY_NAME[self.origin]

    @property
    def latest(self) -> "Manuscript":
        assert self.manuscript, "Only a staged article can lack a manuscript."
        return self.manuscript


class Manuscript(models.Model):
    """Words that never change. The database refuses everything but erasing them."""

    article = models.ForeignKey(Article, models.PROTECT, related_name="manuscripts")
    digest = models.CharField(max_length=64)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)
    erased = models.BooleanField(default=False)
    slug_stem = models.CharField(max_length=100, blank=True)
    chosen_slug = models.CharField(max_length=100, blank=True)  # The stem, if a writer typed it.
    markdown = models.TextField(blank=True)  # What an editor typed to make the body.
    # Each field of `Words` is a column. These two have special ones, and the rest are added below.
    language = models.CharField(max_length=35, blank=True)
    image = models.ForeignKey("Image", models.PROTECT, null=True, related_name="+", db_index=False)
    title: str  # For mypy, which cannot see the added columns.
    body: str
    synthetic: bool

    class Meta:
        indexes = [
            models.Index(
                fields=["author", "article"],
                condition=models.Q(author__isnull=False),
                name="manuscripts_by_author",
            )
        ]

    def __str__(self) -> str:
        return f"{self.title or 'Erased'} ({self.digest[:12]})"

    @property
    def words(self) -> Words:
        fields = {name: getattr(self, name) for name in FIELDS}
        return msgspec.convert(fields | {"image": self.image.digest if self.image else ""}, Words)


def _column(hint: type, label: str | None) -> "models.Field[Any, Any]":
    if hint is str:
        return models.TextField(label, blank=True)
    if hint is bool:
        return models.BooleanField(label, default=False)
    if get_origin(hint) is tuple:
        return models.JSONField(label, default=list)
    return models.JSONField(label, null=True)


for _name, _hint in get_type_hints(Words).items():
    if not hasattr(Manuscript, _name):
        _column(_hint, FIELDS[_name].label or None).contribute_to_class(Manuscript, _name)


class Decision(models.Model):
    """One verdict on one manuscript. With no editor, it is the publisher's. Append-only."""

    article = models.ForeignKey(Article, models.PROTECT, related_name="decisions")
    manuscript = models.ForeignKey(
        Manuscript, models.PROTECT, related_name="decisions", db_index=False
    )
    digest = models.CharField(max_length=64)
    verdict = models.CharField(max_length=9, choices=Verdict)
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    decided_at = models.DateTimeField(default=timezone.now)
    effective_at = models.DateTimeField(null=True)  # A schedule or an embargo.
    version = models.BigIntegerField(null=True)  # The publisher's.
    reference = models.CharField(max_length=200, blank=True)  # The publisher's id for it.
    # Public on a correction, a withdrawal or a reinstatement; for staff alone on the rest.
    note = models.TextField(blank=True)
    imported_from = models.CharField(max_length=20, blank=True)  # The system, if an import made it.

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(editor__isnull=False) | models.Q(version__isnull=False),
                name="nothing_approves_itself",
            )
        ]
        indexes = [
            models.Index(
                fields=["decided_at", "id"],
                condition=models.Q(editor__isnull=True),
                name="publishers_decisions",
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_verdict_display()} ({self.digest[:12]})"


@receiver(erasing)
def _forget_upstream_id(article: Article, **_: object) -> None:
    if article.upstream_id and not article.origin_rules.has_opaque_ids:
        Article.objects.filter(pk=article.pk).update(upstream_id=article.key)

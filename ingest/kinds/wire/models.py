import msgspec
from django.db import models
from django.utils import timezone

from editorial.manuscripts.words import Words
from editorial.models import Article
from editorial.models.articles import new_key
from ingest.kinds.wire.versions import Status
from ingest.models import Connection

# What is left of a dropped or erased item is enough to know it again, so that it stays gone.
BLANK = {"listed": False, "words": None} | dict.fromkeys(
    ("upstream_id", "title", "digest", "section", "notes", "fault", "raw", "terms"), ""
)
LISTED = models.Q(listed=True)
UNTOUCHED = models.Q(listed=True, article__isnull=True)
UNREADABLE = models.Q(fault__gt="")


class Item(models.Model):
    """The agency's latest version of an item. It becomes an article once someone touches it.

    A new version replaces the row, so ids are in order of arrival.
    """

    connection = models.ForeignKey(Connection, models.PROTECT, related_name="+", db_index=False)
    identity = models.CharField(max_length=32)  # A hash of its id.
    key = models.CharField(max_length=20, unique=True, default=new_key)  # Its article's too.
    article = models.OneToOneField(Article, models.PROTECT, null=True, related_name="wire_item")
    listed = models.BooleanField(default=False)
    received_at = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=8, choices=Status, default=Status.USABLE)
    embargo = models.DateTimeField(null=True)
    number = models.CharField(max_length=100, blank=True)
    dated = models.DateTimeField(null=True)
    fingerprints = models.JSONField(default=list)  # Of the versions that it has had, in order.

    upstream_id = models.CharField(max_length=200, blank=True)
    title = models.TextField(blank=True)
    digest = models.CharField(max_length=64, blank=True)
    section = models.CharField(max_length=80, blank=True)
    fault = models.TextField(blank=True)  # Why it is unreadable, if it is.
    notes = models.TextField(blank=True)
    words = models.JSONField(null=True)
    raw = models.TextField(blank=True)  # Only of an unreadable one.
    terms = models.TextField(blank=True)  # See `search`.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "identity"], name="one_item_per_id")
        ]
        indexes = [
            models.Index(fields=["id", "listed"], condition=LISTED, name="wire_items"),
            models.Index(
                fields=["connection", "id", "listed"], condition=LISTED, name="wire_items_by_wire"
            ),
            models.Index(fields=["received_at"], condition=UNTOUCHED, name="wire_items_untouched"),
            models.Index(fields=["connection"], condition=UNREADABLE, name="wire_items_unreadable"),
            models.Index(fields=["upstream_id"], name="wire_items_by_id"),
        ]

    def __str__(self) -> str:
        return self.upstream_id

    @property
    def as_words(self) -> Words:
        return msgspec.convert(self.words, Words)

    @property
    def embargoed(self) -> bool:
        return bool(self.embargo and self.embargo > timezone.now())


class Document(models.Model):
    """An address or a file that has been read, and how to tell that it has not changed."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="+", db_index=False)
    identity = models.CharField(max_length=32)  # A hash of its address.
    stamp = models.CharField(max_length=100)
    conditions = models.JSONField(default=dict)  # The headers of a conditional request.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["connection", "identity"], name="one_wire_document")
        ]

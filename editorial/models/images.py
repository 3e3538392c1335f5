import hashlib
from collections.abc import Iterable

from anyascii import anyascii
from django.conf import settings
from django.db import models
from django.utils import timezone

CODE_LENGTH = 16


class Image(models.Model):
    """A picture's pixels. Only its renditions are kept, never the uploaded file."""

    digest = models.CharField(max_length=64, unique=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    widths = models.JSONField(default=list)  # Of its renditions, narrowest first.

    @property
    def code(self) -> str:
        """What writers call it by."""
        return self.digest[:CODE_LENGTH]

    @staticmethod
    def digest_of(renditions: Iterable[bytes]) -> str:
        """Over every byte that a reader may get, narrowest rendition first."""
        return hashlib.sha256(b"".join(renditions)).hexdigest()


class Rendition(models.Model):
    """An image at one width, as WebP."""

    image = models.ForeignKey(Image, models.PROTECT, related_name="renditions", db_index=False)
    width = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "width"], name="one_per_width")]


class LibraryEntry(models.Model):
    """An image has one for as long as it has its renditions."""

    image = models.OneToOneField(Image, models.PROTECT, related_name="entry")
    code = models.CharField(max_length=CODE_LENGTH, unique=True)
    name = models.TextField(blank=True)
    alt = models.TextField(blank=True)
    caption = models.TextField(blank=True)
    credit = models.TextField(blank=True)
    search_text = models.TextField(blank=True)
    # The article that it was uploaded for, or took its words from. That may not be saved yet.
    article_key = models.CharField(max_length=20, blank=True, db_index=True)
    uploader = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "library entries"
        default_permissions = ()

    @staticmethod
    def folded(text: str) -> str:
        """Without case and accents, which the two databases would treat differently."""
        return anyascii(text).casefold()


class ImageUse(models.Model):
    """Some manuscript of the article holds the image, or an editor has attached it."""

    image = models.ForeignKey(Image, models.PROTECT, related_name="uses", db_index=False)
    article = models.ForeignKey("Article", models.PROTECT, related_name="image_uses")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "article"], name="one_use_each")]
        default_permissions = ()

import hashlib
from collections.abc import Iterable

from django.db import models


class Image(models.Model):
    """A lead image. Only its renditions are kept, never the uploaded file."""

    article = models.ForeignKey("Article", models.PROTECT, related_name="images")
    digest = models.CharField(max_length=64)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    widths = models.JSONField(default=list)  # Of its renditions, narrowest first.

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

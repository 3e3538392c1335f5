from datetime import timedelta
from typing import Any

import msgspec
from django.conf import settings
from django.db import models

from editorial.images import Picture
from editorial.models import Article

KEPT_FOR = timedelta(days=30)


class Unsaved(models.Model):
    """What one opening of a page last sent, until it becomes a manuscript or a decision."""

    key = models.CharField(max_length=20, primary_key=True)  # A new article takes it as its own.
    writer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    path = models.TextField()
    typed = models.JSONField(default=dict)
    upload = models.BinaryField(default=b"")
    upload_fault = models.TextField(blank=True)
    kept_at = models.DateTimeField(auto_now=True)

    transient = True

    class Meta:
        default_permissions = ()

    @property
    def address(self) -> str:
        return f"{self.path}?unsaved={self.key}"

    @property
    def picture(self) -> Picture | None:
        return msgspec.msgpack.decode(self.upload, type=Picture) if self.upload else None


def forget(article: Article, **_: Any) -> None:
    Unsaved.objects.filter(
        models.Q(key=article.key)
        | models.Q(path__contains=article.key)
        | models.Q(typed__article__icontains=article.key)
    ).delete()

from django.db import models
from django.dispatch import receiver

from editorial.models import Article
from editorial.signals import about_to_erase
from ingest.models import Connection


class WebhookPosition(models.Model):
    """How far a webhook has got, in event numbers."""

    connection = models.OneToOneField(
        Connection, models.CASCADE, primary_key=True, related_name="webhook_position"
    )
    started_after = models.BigIntegerField()
    delivered = models.BigIntegerField()
    looked_ahead = models.BigIntegerField(default=0)  # See `lookahead`.
    log = models.IntegerField()  # The number of the last signed log that its receiver knows of.


class PendingPurge(models.Model):
    """An erased article's addresses, kept only until the webhook has delivered its erasure."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="pending_purges")
    key = models.CharField(max_length=20)
    event = models.BigIntegerField()
    # Sealed, so that no slug lingers in the database's files, or reaches a backup in plain.
    sealed_paths = models.TextField()


@receiver(about_to_erase)
def _keep_addresses_to_purge(article: Article, **_: object) -> None:
    from ingest.kinds.webhook import erasures

    erasures.keep_paths(article)

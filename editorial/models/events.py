from django.db import models

from editorial.vocabulary import EventKind


class PublicationEvent(models.Model):
    """One change to what readers get. It holds no words, names nobody, and never changes."""

    number = models.BigIntegerField(primary_key=True)  # From 1, in commit order, with no gap.
    publication = models.ForeignKey(
        "Publication", models.DO_NOTHING, related_name="events", db_index=False
    )
    kind = models.CharField(max_length=10, choices=EventKind)
    digest = models.CharField(max_length=64, blank=True)  # Of the words that readers now get.
    at = models.DateTimeField()
    decision = models.ForeignKey(
        "Decision", models.PROTECT, related_name="+", db_index=False, help_text="The one in force."
    )

    class Meta:
        indexes = [
            models.Index(fields=["publication", "number"]),
            models.Index(fields=["kind", "number"]),
        ]

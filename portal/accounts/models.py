from django.db import models


class CacheEntry(models.Model):
    """The table of Django's database cache, as a model so that migrations make it."""

    cache_key = models.CharField(max_length=255, primary_key=True)
    value = models.TextField()
    expires = models.DateTimeField(db_index=True)

    transient = True

    class Meta:
        default_permissions = ()

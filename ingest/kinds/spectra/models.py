from django.db import models


class CachedReply(models.Model):
    """One answer, shared by every process for half a minute. With neither body nor failure, it is
    a request still out, which nobody need repeat."""

    key = models.CharField(max_length=64, primary_key=True)
    asked_at = models.DateTimeField()
    expires_at = models.DateTimeField()
    body = models.BinaryField(null=True)
    failure = models.BinaryField(null=True)

    transient = True

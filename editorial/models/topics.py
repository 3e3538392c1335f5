from django.db import models

from editorial.models.publications import Publication


class Topic(models.Model):
    """The address of a section or tag that has been public. Only manuscripts hold its name."""

    kind = models.CharField(max_length=11)
    slug = models.CharField(max_length=100)
    # `Tag.identity`. Null for an address that only redirects.
    identity = models.CharField(max_length=64, null=True, blank=True, unique=True)
    redirects_to = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # All that ever had this topic, so that it is deleted when the last of them is erased.
    publications = models.ManyToManyField(Publication, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "slug"], name="one_topic_address")]

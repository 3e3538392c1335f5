from django.db import models

from editorial.models.publications import Publication


class Topic(models.Model):
    """The address of a section or tag that has been public. Its name stays in the stories."""

    kind = models.CharField(max_length=11)
    slug = models.CharField(max_length=100)
    # `Tag.identity`, which an address that only redirects does not have.
    identity = models.CharField(max_length=64, null=True, blank=True, unique=True)
    redirects_to = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # Every one that has carried it, so that it can go when the last of them is erased.
    publications = models.ManyToManyField(Publication, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "slug"], name="one_topic_address")]

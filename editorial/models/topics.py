from django.conf import settings
from django.db import models
from django.dispatch import receiver
from django.utils import timezone

from editorial.models.articles import Article
from editorial.models.publications import Publication
from editorial.signals import erasing

UNORDERED = 1_000_000


class Topic(models.Model):
    """The address of a section, tag or author that has been public, and what staff say of it.

    A player or competition has a row only once staff have changed something about it.
    """

    kind = models.CharField(max_length=11)
    slug = models.CharField(max_length=100)
    # See `publishing.topics.identity`. Null for an address that only redirects.
    identity = models.CharField(max_length=120, null=True, blank=True, unique=True)
    redirects_to = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")
    # All that ever had this topic, so that it is deleted when the last of them is erased.
    publications = models.ManyToManyField(Publication, related_name="+", db_constraint=False)
    made_by_staff = models.BooleanField(default=False)  # Then no erasure deletes it.

    # Readers get these only while the topic has a public story.
    name = models.CharField(max_length=200, blank=True)  # If staff gave one. Else manuscripts do.
    description = models.TextField(blank=True)
    position = models.IntegerField(default=UNORDERED)  # Among the sections.
    portrait = models.ForeignKey("Image", models.PROTECT, null=True, related_name="+")
    account = models.OneToOneField(  # An author's, if they have one.
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "slug"], name="one_topic_address")]

    def __str__(self) -> str:
        """For the audit log, which must hold no name that an erasure should take."""
        return f"{self.kind.capitalize()} no. {self.pk}"

    @property
    def listing(self) -> str:
        """What `Listing.topic` holds for its stories."""
        return f"{self.kind}/{self.slug}"


class MenuLink(models.Model):
    """One link of an edited menu or footer. It leads to a topic, an article or an address."""

    class Place(models.TextChoices):
        MENU = "menu"
        FOOTER = "footer"

    place = models.CharField(max_length=6, choices=Place)
    label = models.CharField(max_length=80, blank=True)  # If empty, the topic's name or the title.
    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    article = models.ForeignKey("Article", models.CASCADE, null=True, related_name="+")
    address = models.CharField(max_length=500, blank=True)  # Or what follows the path of either.

    class Meta:
        ordering = ["pk"]


class SourceSection(models.Model):
    """The section that a connection files its articles under."""

    source = models.CharField(max_length=100, unique=True)  # As in `Article.source`.
    section = models.CharField(max_length=80)


class Relisting(models.Model):
    """The stories of a topic, or else of a connection, that have yet to follow a change to it."""

    topic = models.ForeignKey(Topic, models.CASCADE, null=True, related_name="+")
    source = models.CharField(max_length=100, blank=True)
    next_story = models.BigIntegerField(default=0)  # Its id. They are taken from the highest down.


class Filing(models.Model):
    """An editor's decision on a publisher's article's section and picture. Append-only."""

    article = models.ForeignKey("Article", models.PROTECT, related_name="filings")
    editor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", db_index=False
    )
    decided_at = models.DateTimeField(default=timezone.now)
    section = models.CharField(max_length=80, blank=True)  # If empty, its connection's.
    image = models.ForeignKey("Image", models.PROTECT, null=True, related_name="+")
    image_alt = models.TextField(blank=True)
    image_credit = models.TextField(blank=True)


@receiver(erasing)
def _forget_section_and_links(article: Article, **_: object) -> None:
    Article.objects.filter(pk=article.pk).update(default_section="")
    MenuLink.objects.filter(article=article).delete()

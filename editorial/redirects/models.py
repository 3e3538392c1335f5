from django.db import models
from django.dispatch import receiver

from editorial.models import Article, Topic
from editorial.signals import erasing


class Redirect(models.Model):
    """It leads to an article, a topic or an address."""

    # An old address repeats a headline, so an erasure leaves only its digest.
    digest = models.CharField(max_length=32, unique=True)
    address = models.TextField(blank=True)
    article = models.ForeignKey(Article, models.PROTECT, null=True, related_name="+")
    # A topic's identity, since it has no row or address until one of its stories is public.
    topic = models.CharField(max_length=120, blank=True)
    other_topic = models.CharField(max_length=120, blank=True)  # If the first has nothing public.
    target = models.TextField(blank=True)  # Or what follows the path of the article or topic.


@receiver(erasing)
def _forget_addresses(article: Article, **_: object) -> None:
    Redirect.objects.filter(article=article).update(address="", target="")
    known = Topic.objects.exclude(identity=None).values("identity")
    to_topics = Redirect.objects.exclude(topic="").exclude(address="")
    to_topics.exclude(topic__in=known).exclude(other_topic__in=known).update(address="")

from collections.abc import Iterator

from django.conf import settings

from editorial.models import Filing, Image, Publication, Topic
from editorial.pictures import uses
from editorial.publishing.menu_changes import public_name


@uses.register
def portraits(image: Image) -> Iterator[uses.Use]:
    for topic in Topic.objects.filter(portrait=image):
        is_public = public_name(topic.listing, fiction=settings.PORTAL_SHOW_SYNTHETIC)
        shown_in = uses.SITE if is_public and not topic.redirects_to_id else ""
        yield uses.Use(f"The page of {topic.slug}", f"/desk/topics/{topic.listing}/", shown_in)


@uses.register
def filed_articles(image: Image) -> Iterator[uses.Use]:
    filed = Filing.objects.filter(image=image).values("article")
    shown = Publication.objects.public().filter(pk__in=filed, filed_picture__digest=image.digest)
    for key in shown.values_list("key", flat=True):
        yield uses.Use("Chosen for a feed article", f"/desk/articles/{key}/filing/", key)

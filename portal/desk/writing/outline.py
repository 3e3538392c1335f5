"""What the preview says beside the words: their count, their address and how they are listed."""

from django.conf import settings

from editorial.manuscripts import slugs, word_count, writing
from editorial.manuscripts.words import Words
from editorial.manuscripts.writing import Copy
from editorial.models import Article, Publication
from editorial.public.masthead import Masthead
from editorial.publishing import former_slugs


def of(article: Article, copy: Copy, words: Words) -> dict[str, object]:
    site_picture = Masthead.current().identity.preview_picture
    path = Publication.path_of(article.kind, _slug(article, copy))
    return {
        "word_count": word_count.count(words.body),
        "section": copy.section,
        "address": settings.PORTAL_URL.partition("://")[2].rstrip("/") + path,
        "site_picture": site_picture.path_at(600) if site_picture else "",
    }


def _slug(article: Article, copy: Copy) -> str:
    """The one that it has, or would get if it were published now."""
    if present := Publication.objects.filter(pk=article.pk).values_list("slug", flat=True).first():
        return present
    slug = slugs.stem(copy.slug, writing.suggested_slug(article, copy.title), copy.title)
    return f"{slug}-{article.key}" if former_slugs.owners([slug]) else slug

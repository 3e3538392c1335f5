"""A slug stays its article's for good: in use, redirecting, or as a hash once erased."""

from collections.abc import Collection

from editorial.manuscripts import slugs
from editorial.models import FormerSlug, Publication


def owners(wanted: Collection[str]) -> dict[str, int]:
    """Those of the slugs that are taken, each with its article's id."""
    spellings = {spelling: slug for slug in wanted for spelling in (slug, slugs.hashed(slug))}
    present = Publication.objects.filter(slug__in=spellings).values_list("slug", "article")
    former = FormerSlug.objects.filter(slug__in=spellings).values_list("slug", "article")
    return {spellings[slug]: article for slug, article in present.union(former, all=True)}


def erase(article: int) -> None:
    for former in FormerSlug.objects.filter(article=article):
        former.slug = slugs.hashed(former.slug)
        former.save()

"""A slug stays its article's for good: in use, redirecting, or as a hash once erased."""

from collections.abc import Collection
from typing import Any

from django.db.models import QuerySet

from editorial.database.among import Among, prepared_for_many
from editorial.database.prepared import Placeholder
from editorial.manuscripts import slugs
from editorial.models import FormerSlug, Publication


def owners(wanted: Collection[str]) -> dict[str, int]:
    """Those of the slugs that are taken, each with its article's id."""
    spellings = {spelling: slug for slug in wanted for spelling in (slug, slugs.hashed(slug))}
    return {spellings[slug]: article for slug, article in _owners(spellings)}


def erase(article: int) -> None:
    for former in FormerSlug.objects.filter(article=article):
        former.slug = slugs.hashed(former.slug)
        former.save()


@prepared_for_many
def _owners(spellings: Placeholder) -> QuerySet[Publication, Any]:
    present = Publication.objects.filter(Among("slug", spellings)).values_list("slug", "article")
    former = FormerSlug.objects.filter(Among("slug", spellings)).values_list("slug", "article")
    return present.union(former, all=True)

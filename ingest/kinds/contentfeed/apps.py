from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

if TYPE_CHECKING:
    from editorial.models import Article


class ContentFeedConfig(AppConfig):
    name = "ingest.kinds.contentfeed"

    def ready(self) -> None:
        from editorial.decisions.verbs import erasing

        erasing.connect(_blank_version_details)


def _blank_version_details(article: "Article", **_: Any) -> None:
    from ingest.kinds.contentfeed.models import VersionDetails

    VersionDetails.objects.filter(decision__article=article).update(details={})

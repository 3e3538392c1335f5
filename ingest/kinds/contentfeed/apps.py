from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

if TYPE_CHECKING:
    from editorial.models import Article
    from ingest.models import Connection


class ContentFeedConfig(AppConfig):
    name = "ingest.kinds.contentfeed"

    def ready(self) -> None:
        from editorial.decisions.verbs import erasing
        from ingest.signals import housekeeping, retiring

        erasing.connect(_blank_version_details)
        retiring.connect(_drop_coverage)
        housekeeping.connect(_review_conflicts)
        housekeeping.connect(_review_overdue)


def _blank_version_details(article: "Article", **_: Any) -> None:
    from ingest.kinds.contentfeed.models import VersionDetails

    VersionDetails.objects.filter(decision__article=article).update(details={})


def _drop_coverage(connection: "Connection", **_: Any) -> None:
    from ingest.kinds.contentfeed import poll, step4_apply

    if connection.kind == connection.Kind.CONTENTFEED:
        poll.restart(connection)
        step4_apply.drop_coverage(connection)


def _review_conflicts(**_: Any) -> None:
    from ingest.kinds.contentfeed import conflicts
    from ingest.models import Connection

    for connection in Connection.objects.in_use().filter(kind=Connection.Kind.CONTENTFEED):
        conflicts.review(connection)


def _review_overdue(**_: Any) -> None:
    from ingest.monitoring import overdue

    overdue.review()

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

        erasing.connect(_blank_copies)
        retiring.connect(_uncover)
        housekeeping.connect(_review_conflicts)
        housekeeping.connect(_review_overdue)


def _blank_copies(article: "Article", **_: Any) -> None:
    from ingest.kinds.contentfeed.models import Copy

    Copy.objects.filter(decision__article=article).update(details={})


def _uncover(connection: "Connection", **_: Any) -> None:
    from ingest.kinds.contentfeed import importer, poll

    if connection.kind == connection.Kind.CONTENTFEED:
        poll.restart(connection)
        importer.uncover(connection)


def _review_conflicts(**_: Any) -> None:
    from ingest.kinds.contentfeed import conflicts
    from ingest.models import Connection

    for connection in Connection.objects.in_use().filter(kind=Connection.Kind.CONTENTFEED):
        conflicts.review(connection)


def _review_overdue(**_: Any) -> None:
    from ingest.monitoring import overdue

    overdue.review()

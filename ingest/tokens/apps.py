from typing import Any

from django.apps import AppConfig
from django.utils import timezone


class TokensConfig(AppConfig):
    name = "ingest.tokens"

    def ready(self) -> None:
        from editorial import publishing, verbs

        publishing.settled.connect(_wake_for_answers)
        verbs.erasing.connect(_blank_raw_copy)


def _wake_for_answers(**_: Any) -> None:
    """Open items are few, so this is one small query however many articles were settled."""
    from ingest.models import Connection
    from ingest.tokens.models import Item

    if owing := set(Item.objects.owing().filter(tries=0).values_list("connection", flat=True)):
        Connection.objects.filter(pk__in=owing).update(next_poll_at=timezone.now())


def _blank_raw_copy(article: Any, **_: Any) -> None:
    from ingest.tokens.models import Item

    Item.objects.filter(article=article).update(raw="")

from typing import Any

from django.apps import AppConfig
from django.utils import timezone


class TokensConfig(AppConfig):
    name = "ingest.kinds.tokens"

    def ready(self) -> None:
        from editorial.decisions import verbs
        from editorial.publishing import publications

        publications.settled.connect(_wake_for_answers)
        verbs.erasing.connect(_blank_raw_copy)


def _wake_for_answers(**_: Any) -> None:
    """Open items are few, so this is one small query however many articles were settled."""
    from ingest.kinds.tokens.models import Item
    from ingest.models import Connection

    if owing := set(Item.objects.owing().filter(tries=0).values_list("connection", flat=True)):
        Connection.objects.filter(pk__in=owing).update(next_poll_at=timezone.now())


def _blank_raw_copy(article: Any, **_: Any) -> None:
    from ingest.kinds.tokens.models import Item

    Item.objects.filter(article=article).update(raw="")

from typing import Any

from django.apps import AppConfig


class TokensConfig(AppConfig):
    name = "ingest.kinds.tokens"

    def ready(self) -> None:
        from editorial.decisions import verbs

        verbs.erasing.connect(_blank_raw_copy)


def _blank_raw_copy(article: Any, **_: Any) -> None:
    from ingest.kinds.tokens.models import Item

    Item.objects.filter(article=article).update(raw="")

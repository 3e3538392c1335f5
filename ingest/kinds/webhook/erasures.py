"""An erasure forgets slugs, topics and pictures, just when a CDN must be told of them."""

from collections.abc import Collection

from editorial.models import Article, Publication
from editorial.public.purging import paths_showing
from editorial.publishing import events
from editorial.vocabulary import Status
from ingest.models import Connection
from ingest.setup.secrets import seal, unseal


def keep_paths(article: Article) -> None:
    webhooks = Connection.objects.in_use().filter(kind="webhook")
    known = Publication.objects.visible().filter(pk=article.pk).exclude(status=Status.ERASED)
    if webhooks and known.exists():
        sealed = seal("\n".join(paths_showing([article.key])[article.key]))
        erasure = events.last_number() + 1
        for webhook in webhooks:
            webhook.pending_purges.create(key=article.key, event=erasure, sealed_paths=sealed)


def kept_paths(webhook: Connection, keys: Collection[str]) -> dict[str, list[str]]:
    pending = webhook.pending_purges.filter(key__in=keys)
    return {each.key: unseal(each.sealed_paths).split("\n") for each in pending}

"""Appending publication events. Call it inside `publication_lock`, which orders them."""

import json
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from editorial.database import bulk
from editorial.database.among import Among, prepared_for_many
from editorial.database.prepared import Placeholder, prepared
from editorial.models import Article, Decision, PublicationEvent, SiteVersion
from editorial.vocabulary import EventKind, Status

# What it is called when an article goes public, by its last event.
GOING_PUBLIC: dict[str, str] = {
    "": EventKind.PUBLISHED,
    EventKind.WITHDRAWN: EventKind.REINSTATED,
    EventKind.REMOVED: EventKind.RETURNED,
}
OFF_THE_SITE: dict[str, str] = {
    Status.WITHDRAWN: EventKind.WITHDRAWN,
    Status.UNAVAILABLE: EventKind.REMOVED,
    Status.ERASED: EventKind.REMOVED,
}


def last_number() -> int:
    return next((number for (number,) in _last()), 0)


def append(
    publications: Sequence[bulk.Row], decisions: Sequence[int], *, same_words: bool = False
) -> None:
    """An event for each of these publications, just stored, with the decision behind it."""
    ids = [publication["article_id"] for publication in publications]
    last_kinds = dict(_kinds_so_far(ids))
    first, now = last_number() + 1, timezone.now()
    rows: list[bulk.Row] = []
    for publication, decision in zip(publications, decisions, strict=True):
        if kind := _kind(publication, last_kinds.get(publication["article_id"], ""), same_words):
            has_words = kind not in OFF_THE_SITE.values()
            rows.append(
                {
                    "number": first + len(rows),
                    "publication_id": publication["article_id"],
                    "kind": kind,
                    "digest": publication["record"][-1].digest if has_words else "",
                    "at": now,
                    "decision_id": decision,
                }
            )
    bulk.insert(PublicationEvent, rows)
    if len(rows) < len(publications):
        SiteVersion.renew()  # Hidden fiction has no event, but another process may show it.


def append_refiled(article: int) -> None:
    """Readers get the same words, under the same decision, with another section or picture."""
    last = PublicationEvent.objects.filter(publication=article).order_by("number").last()
    if not (last and last.digest):
        SiteVersion.renew()  # Hidden fiction has no event, but another process may show it.
        return
    PublicationEvent.objects.create(
        number=last_number() + 1,
        publication_id=article,
        kind=EventKind.UPDATED,
        digest=last.digest,
        at=timezone.now(),
        decision_id=last.decision_id,
    )


def append_first(articles: Sequence[int]) -> None:
    """The first event of each of a publisher's articles, in one statement however many."""
    given = "(SELECT value AS id, key + 1 AS place FROM json_each(%s))"
    if connection.vendor == "postgresql":
        given = "(SELECT id::bigint, place FROM json_array_elements_text(%s::json)"
        given += " WITH ORDINALITY AS listed (id, place))"
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {PublicationEvent._meta.db_table}"
            " (number, kind, at, publication_id, decision_id, digest)"
            " SELECT %s + given.place, %s, %s, article.id, ruling.id, ruling.digest"
            f" FROM {given} AS given"
            f" CROSS JOIN {Article._meta.db_table} AS article"  # SQLite keeps to this order.
            f" CROSS JOIN {Decision._meta.db_table} AS ruling"
            " WHERE article.id = given.id AND ruling.id = article.ruling_id",
            [last_number(), EventKind.PUBLISHED.value, now, json.dumps(articles)],
        )


def _kind(publication: bulk.Row, last: str, same_words: bool) -> str:
    """Empty if readers can tell no difference, as with fiction that this site does not show."""
    if publication["synthetic"] and not settings.PORTAL_SHOW_SYNTHETIC:
        return "" if last in ("", EventKind.REMOVED) else EventKind.REMOVED
    if publication["status"] == Status.PUBLIC:
        change = EventKind.UPDATED if same_words else str(publication["record"][-1].event)
        return GOING_PUBLIC.get(last) or change
    return last and OFF_THE_SITE[publication["status"]]


@prepared
def _last() -> QuerySet[PublicationEvent, Any]:
    return PublicationEvent.objects.order_by("-number").values_list("number")[:1]


@prepared_for_many
def _kinds_so_far(publications: Placeholder) -> QuerySet[PublicationEvent, Any]:
    earlier = PublicationEvent.objects.filter(Among("publication", publications))
    return earlier.order_by("publication_id", "number").values_list("publication", "kind")

"""Bringing stories up to date after a topic is renamed or merged, or a connection is filed anew.

A section may hold every story of the site, and withdrawals must not wait for them all. So the
newest change with the verb, and the worker does the rest, in a short transaction for each batch.
"""

from collections.abc import Callable
from typing import Any

from celery import shared_task
from django.db.models import QuerySet

from editorial.database.locks import named_lock, publication_lock
from editorial.models import Publication, Relisting, Topic
from editorial.publishing import topics

AT_ONCE = 200  # Stories.


def begin(*, topic: Topic | None = None, source: str = "") -> None:
    """For the stories of a topic, or else of a connection. Hold `publication_lock`."""
    _do_a_batch(Relisting(topic=topic, source=source))


def is_under_way() -> bool:
    return Relisting.objects.exists()


def waiting_stories() -> set[int]:
    return {story for work in Relisting.objects.all() for story in _stories_left(work)}


def start_what_is_due(start: Callable[..., object]) -> None:
    if is_under_way():
        start(carry_on)


@shared_task
def carry_on() -> None:
    with named_lock("relisting", wait=False) as alone:
        while alone:
            with publication_lock():
                if not (work := Relisting.objects.order_by("pk").last()):
                    return
                _do_a_batch(work)


def _do_a_batch(work: Relisting) -> None:
    stories = list(_stories_left(work)[: AT_ONCE + 1])
    topics.refresh(stories[:AT_ONCE])
    if len(stories) > AT_ONCE:
        work.next_story = stories[-1]
        work.save()
    elif work.pk:
        work.delete()


def _stories_left(work: Relisting) -> QuerySet[Any, int]:
    rows: QuerySet[Any] = Publication.objects.filter(source=work.source)
    column = "article_id"
    if work.topic_id:
        rows, column = topics.Carrying.objects.filter(topic=work.topic_id), "publication_id"
    if work.next_story:
        rows = rows.filter(**{f"{column}__lte": work.next_story})
    return rows.order_by(f"-{column}").values_list(column, flat=True)

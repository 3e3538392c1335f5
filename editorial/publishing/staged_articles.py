"""Publishing many new articles at one commit. Call it inside `publication_lock`.

Their publications are stored ahead of time, unseen, so that the commit holds the lock only briefly.
"""

from collections.abc import Collection

from django.db.models import F, QuerySet
from django.utils import timezone

from editorial.database import bulk
from editorial.models import Article, Publication, SiteVersion
from editorial.publishing import events, menu_changes, publications
from editorial.publishing.derivation import derive
from editorial.vocabulary import State, Status


def stage(articles: Collection[int]) -> None:
    derivations = derive(articles, timezone.now())
    states = [
        {"id": each.article["id"], "staged_state": each.result.state, "due_at": each.result.due_at}
        for each in derivations
    ]
    bulk.update(Article, states)
    publications.store([each for each in derivations if each.result.record], status=Status.STAGED)


def publish_staged(articles: QuerySet[Article]) -> None:
    """In a few statements, however many they are."""
    ready = articles.filter(state=State.STAGED).exclude(staged_state="")
    staged = Publication.objects.filter(status=Status.STAGED, pk__in=ready)
    events.append_first(staged)
    rows = list(staged.values("article_id", "kind", "topics", "author_links")[: bulk.BATCH])
    if len(rows) < bulk.BATCH:
        with menu_changes.watching([dict(row) for row in rows]):
            staged.update(status=Status.PUBLIC)
    else:  # Finding out whether so many change a menu would keep the lock too long.
        staged.update(status=Status.PUBLIC)
        SiteVersion.renew()
    ready.update(state=F("staged_state"))

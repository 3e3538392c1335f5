"""Publishing many new articles at one commit. Call it inside `publication_lock`.

Their publications are stored ahead of time, unseen, so that the commit holds the lock only briefly.
"""

from collections.abc import Collection, Iterable, Sequence

from django.db.models import F
from django.utils import timezone

from editorial.database import bulk
from editorial.database.among import Among
from editorial.models import Article, Publication, SiteVersion
from editorial.publishing import events, menu_changes, publications
from editorial.publishing.derivation import derive
from editorial.vocabulary import State, Status

# Give a new article this to begin with, and `stage` will seldom have to write its row again.
LIKELY: bulk.Row = {"staged_state": State.PUBLIC.value}


def stage(articles: Collection[int]) -> None:
    derivations = derive(articles, timezone.now())
    states = [
        {"id": each.article["id"], "staged_state": each.result.state, "due_at": each.result.due_at}
        for each in derivations
        if (each.article["staged_state"], each.article["due_at"])
        != (each.result.state, each.result.due_at)
    ]
    bulk.update(Article, states)
    publications.store([each for each in derivations if each.result.record], status=Status.STAGED)


def publish_staged(articles: Sequence[int]) -> None:
    """Those that are still staged, in a few statements however many they are."""
    if len(articles) >= bulk.BATCH:
        announce(reveal(articles))
        return
    staged = Publication.objects.filter(Among("pk", articles))
    rows = staged.values("article_id", "kind", "topics", "author_links", "status")
    with menu_changes.watching([dict(row) for row in rows if row["status"] == Status.STAGED]):
        revealed = reveal(articles)
    events.append_first(revealed)


def reveal(articles: Iterable[int]) -> list[int]:
    """Put those that are still staged in their true state, and return them.

    This alone may come before the lock is taken, since it locks their rows.
    """
    locked = Article.objects.filter(Among("pk", articles)).select_for_update(no_key=True)
    rows = locked.values_list("pk", "state", "staged_state")
    ready = [pk for pk, state, next_state in rows if state == State.STAGED and next_state]
    Article.objects.filter(Among("pk", ready)).update(state=F("staged_state"))
    Publication.objects.filter(Among("pk", ready)).update(status=Status.PUBLIC)
    return ready


def announce(revealed: Sequence[int]) -> None:
    """Finding out whether so many change a menu would keep the lock too long."""
    if revealed:
        events.append_first(revealed)
        SiteVersion.renew()

"""Publishing many new articles at one commit. Call it inside `publication_lock`.

Their publications are stored ahead of time, unseen, so that the commit holds the lock only briefly.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from editorial.database import bulk
from editorial.database.among import Among, prepared_for_many
from editorial.database.prepared import Placeholder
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


class Revealed(NamedTuple):
    articles: list[int]
    public: list[int]  # Those of them that readers now get.


def publish_staged(articles: Sequence[int]) -> None:
    """Those that are still staged, in a few statements however many they are."""
    if len(articles) >= bulk.BATCH:
        announce(reveal(articles).public)
        return
    stored = Publication.objects.filter(Among("pk", articles))
    rows = stored.values("article_id", "kind", "topics", "author_links", "status", "synthetic")
    staged = [dict(row) for row in rows if row["status"] == Status.STAGED]
    with menu_changes.watching(staged):
        public = reveal(articles).public
    events.append_first(public)
    if len(public) < len(staged):
        SiteVersion.renew()  # Hidden fiction has no event, but another process may show it.


def reveal(articles: Iterable[int]) -> Revealed:
    """Put those that are still staged in their true state.

    This alone may come before the lock is taken, since it locks their rows.
    """
    rows = [row for row in _locked(articles) if row[1] == State.STAGED and row[2]]
    ready = [pk for pk, *_ in rows]
    Article.objects.filter(Among("pk", ready)).update(state=F("staged_state"))
    Publication.objects.filter(Among("pk", ready)).update(status=Status.PUBLIC)
    shown = (False, True) if settings.PORTAL_SHOW_SYNTHETIC else (False,)
    return Revealed(ready, [pk for pk, _, _, fiction in rows if fiction in shown])


def announce(public: Sequence[int]) -> None:
    """Finding out whether so many change a menu would keep the lock too long."""
    events.append_first(public)
    SiteVersion.renew()


@prepared_for_many
def _locked(articles: Placeholder) -> QuerySet[Article, Any]:
    rows = Article.objects.filter(Among("pk", articles)).order_by("pk")
    locked = rows.select_for_update(no_key=True, of=("self",))
    return locked.values_list("pk", "state", "staged_state", "publication__synthetic")

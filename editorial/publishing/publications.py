"""Storing what the gate derives. Call it inside `publication_lock`."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from editorial.database import bulk
from editorial.database.among import Among, prepared_for_many
from editorial.database.locks import publication_lock
from editorial.database.prepared import Placeholder
from editorial.manuscripts import slugs
from editorial.models import Article, Manuscript, Publication, SiteVersion
from editorial.publishing import events, filed_pictures, former_slugs, menu_changes, topics
from editorial.publishing.derivation import Derivation, derive
from editorial.vocabulary import Kind, State, Status


def derive_and_store(articles: Iterable[int]) -> None:
    """Bring these articles' states and publications up to date with their facts."""
    for batch in bulk.batches(articles):
        now = timezone.now()
        derivations = derive(batch, now)
        if staged := [d.article["id"] for d in derivations if d.article["state"] == State.STAGED]:
            ahead = Publication.objects.filter(Among("pk", staged)).values_list("pk", "status")
            unseen = [pk for pk, status in ahead if status == Status.STAGED]
            Publication.objects.filter(pk__in=unseen).delete()
        states = [
            {"id": d.article["id"], "changed_at": now} | d.article_columns for d in derivations
        ]
        bulk.update(Article, states)
        if changed := [each for each in derivations if _differs(each)]:
            events.append(store(changed), [each.decision_in_force for each in changed])
            if any(each.article["kind"] == Kind.PAGE for each in changed):
                SiteVersion.renew()  # Every page's footer links to it.


def store_again(article: int) -> None:
    """After a change to its slug or date, which readers hear of as an update."""
    [derivation] = derive([article], timezone.now())
    stored = derivation.publication or {}
    if any(stored[name] != derivation.publication_columns[name] for name in ("record", "status")):
        derive_and_store([article])  # Something came due just now, and has its own event.
    elif stored["status"] == Status.PUBLIC:
        events.append(store([derivation]), [derivation.decision_in_force], same_words=True)
    else:
        store([derivation], noticed_at=stored["noticed_at"])
    SiteVersion.renew()  # Other pages may link to it.


def carry_out_due() -> None:
    """Carry out the schedules and embargoes whose time has come."""
    due = Article.objects.arrived().filter(due_at__lte=timezone.now())
    while articles := list(due.values_list("pk", flat=True)[: bulk.BATCH]):
        with publication_lock():
            derive_and_store(articles)


def store(derivations: list[Derivation], **overrides: Any) -> list[bulk.Row]:
    """Write their publications, with slugs and topics, and return the rows."""
    shown = [each.result.manuscript for each in derivations if each.result.manuscript]
    manuscripts = {article: (stem, synthetic) for article, stem, synthetic in _manuscripts(shown)}
    new = (each.article["id"] for each in derivations if not each.publication)
    taken = set(former_slugs.owners([manuscripts[id][0] for id in new if id in manuscripts]))
    tags = topics.register(topics.carried(shown))
    pictures = filed_pictures.of(manuscripts)
    rows, now = [], timezone.now()
    for derivation in derivations:
        id, key, kind = (derivation.article[name] for name in ("id", "key", "kind"))
        row = derivation.publication or {
            "article_id": id,
            "key": key,
            "kind": kind,
            "source": derivation.article["source"],
            "first_url": "",
        }
        row = row | {"noticed_at": now} | derivation.publication_columns | overrides
        row |= topics.columns(tags.get(id, [])) | {"filed_picture": pictures.get(id)}
        if id in manuscripts:
            stem, row["synthetic"] = manuscripts[id]
            if not derivation.publication:
                row["slug"] = f"{stem}-{key}" if stem in taken else stem
                taken.add(stem)
        elif row["status"] == Status.ERASED and not row["slug"].startswith("#"):
            row["slug"] = slugs.hashed(row["slug"])
            former_slugs.erase(id)
            topics.forget(id)
        rows.append(row)
    with nullcontext() if overrides.get("status") == Status.STAGED else menu_changes.watching(rows):
        bulk.insert(Publication, rows, replacing="article_id")
        topics.relist(rows)
    return rows


def _differs(derivation: Derivation) -> bool:
    return not derivation.publication_columns.items() <= (derivation.publication or {}).items()


@prepared_for_many
def _manuscripts(ids: Placeholder) -> QuerySet[Manuscript, Any]:
    shown = Manuscript.objects.filter(Among("pk", ids))
    return shown.values_list("article", "slug_stem", "synthetic")

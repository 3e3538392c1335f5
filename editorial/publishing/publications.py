"""Storing what the gate derives. Call it inside `publication_lock`."""

from collections.abc import Iterable
from contextlib import nullcontext
from typing import Any

from django.utils import timezone

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.manuscripts import slugs
from editorial.models import Article, Manuscript, Publication, SiteVersion
from editorial.publishing import events, filed_pictures, former_slugs, menu_changes, topics
from editorial.publishing.derivation import Derivation, derive
from editorial.vocabulary import Kind, Status


def derive_and_store(articles: Iterable[int]) -> None:
    """Bring these articles' states and publications up to date with their facts."""
    for batch in bulk.batches(articles):
        now = timezone.now()
        derivations = derive(batch, now)
        Publication.objects.filter(pk__in=batch, status=Status.STAGED).delete()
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
    shown = Manuscript.objects.filter(pk__in=[each.result.manuscript for each in derivations])
    columns = ("article", "slug_stem", "synthetic")
    manuscripts = {row.article: row for row in shown.values_list(*columns, named=True)}
    taken = set(former_slugs.owners([row.slug_stem for row in manuscripts.values()]))
    tags = topics.register(topics.carried([each.result.manuscript for each in derivations]))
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
        if manuscript := manuscripts.get(id):
            row["synthetic"] = manuscript.synthetic
            if not derivation.publication:
                stem = manuscript.slug_stem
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

"""Passing articles through the gate, and storing what comes out. Call it inside `press`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

import msgspec
from django.db import connection
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from editorial import bulk, gate, slugs
from editorial.locks import press
from editorial.models import Article, Decision, Listing, Manuscript, Press, Publication
from editorial.vocabulary import Kind, State, Status

# Sent inside the transaction, with the ids of the `articles` that went through the gate.
settled = Signal()

RULING = (
    "id",
    "verdict",
    "manuscript_id",
    "digest",
    "decided_at",
    "effective_at",
    "reference",
    "note",
)
STATUSES = {
    State.PUBLIC: Status.PUBLIC,
    State.WITHDRAWN: Status.WITHDRAWN,
    State.ERASED: Status.ERASED,
}


class Case(msgspec.Struct):
    """One article: what is stored, and what the gate makes of it now."""

    article: bulk.Row
    publication: bulk.Row | None
    outcome: gate.Outcome

    @property
    def standing(self) -> bulk.Row:
        """The article's derived columns, as they should be."""
        outcome = self.outcome
        return {"state": outcome.state, "attention": outcome.attention, "due_at": outcome.due_at}

    @property
    def showing(self) -> bulk.Row | None:
        """The publication's derived columns, as they should be."""
        if not (record := self.outcome.record):
            return None
        status = STATUSES.get(self.outcome.state, Status.UNAVAILABLE)
        notices = gate.corrections(record) if status == Status.PUBLIC else []
        if status == Status.WITHDRAWN:
            notices = [record[-1]]
        return {
            "status": status,
            "manuscript_id": self.outcome.manuscript,
            "published_at": record[0].at,
            "updated_at": record[-1].at,
            "noticed_at": notices[-1].at if notices else None,
            "record": record,
        }

    @property
    def changes_publication(self) -> bool:
        showing, stored = self.showing, self.publication or {}
        return bool(showing and not showing.items() <= stored.items())


def hear(articles: Collection[int], now: datetime) -> list[Case]:
    """Put a batch of articles to the gate, and store nothing."""
    rulings: dict[int, gate.Ruling] = {}
    editors: dict[int, list[gate.Ruling]] = defaultdict(list)
    decisions = Decision.objects.filter(article__in=articles).order_by("id")
    for article, editor, *fields in decisions.values_list("article", "editor", *RULING):
        rulings[fields[0]] = ruling = gate.Ruling(*fields)
        if editor:
            editors[article].append(ruling)
    publications: dict[int, Any] = {
        row["article_id"]: row | {"record": msgspec.convert(row["record"], tuple[gate.Entry, ...])}
        for row in Publication.objects.filter(pk__in=articles).exclude(status=Status.PROOF).values()
    }
    fiction = set(
        Article.objects.filter(pk__in=publications, manuscript__synthetic=True).values_list(
            "pk", flat=True
        )
    )
    cases = []
    row: Any
    for row in Article.objects.filter(pk__in=articles, manuscript__isnull=False).values(
        *("id", "key", "kind", "manuscript_id", "ruling_id", "rival_id", "available", "draft"),
        *("state", "attention", "due_at"),
    ):
        publication = publications.get(row["id"])
        # One publication never mixes fiction with fact. If the publisher relabels an article,
        # a real one is off the site while it is fiction, and a fiction starts afresh once real.
        was_fiction = publication and publication["synthetic"]
        now_fiction = row["id"] in fiction
        facts = gate.Facts(
            latest=row["manuscript_id"],
            publisher=rulings.get(row["ruling_id"]),
            editors=editors.get(row["id"], ()),
            available=row["available"] and (was_fiction or not now_fiction),
            conflict=row["rival_id"] is not None,
            draft=row["draft"],
        )
        if was_fiction and not now_fiction and gate.derive(facts, (), now).record:
            publication = None
        record = publication["record"] if publication else ()
        cases.append(Case(row, publication, gate.derive(facts, record, now)))
    return cases


def settle(articles: Iterable[int]) -> None:
    """Bring these articles' states and publications up to date with their facts."""
    for batch in bulk.batches(articles):
        now = timezone.now()
        cases = hear(batch, now)
        Publication.objects.filter(pk__in=batch, status=Status.PROOF).delete()
        bulk.update(
            Article,
            [{"id": case.article["id"], "changed_at": now} | case.standing for case in cases],
        )
        if changed := [case for case in cases if case.changes_publication]:
            _store_publications(changed, {"edition": _next_edition()})
            if any(case.article["kind"] == Kind.PAGE for case in changed):
                Press.begin_epoch()  # Every page's footer links to it.
        settled.send(Article, articles=batch)


def settle_due() -> None:
    """Carry out the schedules and embargoes whose time has come."""
    due = Article.objects.arrived().filter(due_at__lte=timezone.now())
    while articles := list(due.values_list("pk", flat=True)[: bulk.BATCH]):
        with press():
            settle(articles)


def prove(articles: Collection[int]) -> None:
    """Do ahead of time all the work of settling these staged articles, and show none of it."""
    cases = hear(articles, timezone.now())
    bulk.update(
        Article,
        [
            {
                "id": case.article["id"],
                "staged_state": case.outcome.state,
                "due_at": case.outcome.due_at,
            }
            for case in cases
        ],
    )
    shown = [case for case in cases if case.outcome.record]
    _store_publications(shown, {"edition": 0, "status": Status.PROOF})


def release(articles: QuerySet[Article]) -> None:
    """Let proved articles out, in two statements however many they are."""
    proved = articles.filter(state=State.STAGED).exclude(staged_state="")
    if Publication.objects.filter(status=Status.PROOF, pk__in=proved).update(status=Status.PUBLIC):
        _next_edition()
    proved.update(state=F("staged_state"))


def _next_edition() -> int:
    with connection.cursor() as cursor:
        cursor.execute("UPDATE editorial_press SET edition = edition + 1 RETURNING edition")
        return int(cursor.fetchall()[0][0])


def _store_publications(cases: list[Case], stamp: bulk.Row) -> None:
    shown = Manuscript.objects.filter(pk__in=[case.outcome.manuscript for case in cases])
    words = {
        row.id: row for row in shown.values_list("id", "slug_stem", "synthetic", "tags", named=True)
    }
    taken = _taken([row.slug_stem for row in words.values()])
    publications, listings = [], []
    for case in cases:
        article = case.article
        row = dict(case.publication or {}) | (case.showing or {}) | stamp
        if manuscript := words.get(row["manuscript_id"]):
            row["synthetic"] = manuscript.synthetic
            if not case.publication:
                stem = manuscript.slug_stem
                slug = f"{stem}-{article['key']}" if stem in taken else stem
                taken.add(stem)
                row |= {"article_id": article["id"], "key": article["key"], "kind": article["kind"]}
                row["slug"] = slug
            listings += [
                {
                    "publication_id": article["id"],
                    "topic": f"{tag['kind']}/{tag['slug']}",
                    "published_at": row["published_at"],
                }
                for tag in (manuscript.tags if article["kind"] == Kind.STORY else ())
            ]
        elif row["status"] == Status.ERASED and not row["slug"].startswith("#"):
            row["slug"] = slugs.hashed(row["slug"])
        publications.append(row)
    Listing.objects.filter(publication__in=[case.article["id"] for case in cases]).delete()
    bulk.insert(Publication, publications, replacing="article_id")
    bulk.insert(Listing, listings)


def _taken(stems: list[str]) -> set[str]:
    spellings = {spelling: stem for stem in stems for spelling in (stem, slugs.hashed(stem))}
    used = Publication.objects.filter(slug__in=spellings).values_list("slug", flat=True)
    return {spellings[slug] for slug in used}

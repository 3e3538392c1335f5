"""Putting articles through the gate, and storing the result. Call it inside `publication_lock`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import Any

import msgspec
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from editorial import gate
from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.manuscripts import slugs
from editorial.manuscripts.words import Tag
from editorial.models import Article, Decision, Listing, Manuscript, Publication, SiteVersion
from editorial.publishing import events, topics
from editorial.vocabulary import Kind, State, Status, Verdict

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


class Derivation(msgspec.Struct):
    """One article: what is stored, and what the gate makes of it now."""

    article: bulk.Row
    publication: bulk.Row | None
    outcome: gate.GateResult
    decision: int  # The one behind what readers get.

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
        columns = {
            "status": status,
            "manuscript_id": self.outcome.manuscript,
            "published_at": record[0].at,
            "updated_at": record[-1].at,
            "record": record,
        }
        if status == Status.PUBLIC:
            return columns | {
                "noticed_at": max((e.at for e in gate.corrections(record)), default=None)
            }
        if status == Status.WITHDRAWN:
            return columns | {"noticed_at": record[-1].at}
        return columns  # The record keeps no date of a removal.

    @property
    def changes_publication(self) -> bool:
        showing, stored = self.showing, self.publication or {}
        return bool(showing and not showing.items() <= stored.items())


def derive(
    articles: Collection[int], now: datetime, supposing: Sequence[gate.Ruling] = ()
) -> list[Derivation]:
    """Put a batch of articles to the gate, and store nothing.

    For a forecast, `supposing` holds editors' decisions that have yet to be recorded.
    """
    kept = any(ruling.verdict == Verdict.KEEP for ruling in supposing)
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
        *(
            "id",
            "key",
            "kind",
            "manuscript_id",
            "ruling_id",
            "conflicting_id",
            "available",
            "draft",
        ),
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
            editors=[*editors.get(row["id"], ()), *supposing],
            available=row["available"] and (was_fiction or not now_fiction),
            conflict=row["conflicting_id"] is not None and not kept,
            draft=row["draft"],
        )
        if was_fiction and not now_fiction and gate.derive(facts, (), now).record:
            publication = None
        record = publication["record"] if publication else ()
        outcome = gate.derive(facts, record, now)
        cases.append(Derivation(row, publication, outcome, _decision_behind(facts, outcome)))
    return cases


def _decision_behind(facts: gate.Facts, outcome: gate.GateResult) -> int:
    """The approval or withdrawal that readers see, or else the latest decision."""
    rulings = [ruling for ruling in (facts.publisher, *facts.editors) if ruling]
    seen = outcome.record and outcome.state in (State.PUBLIC, State.WITHDRAWN)
    name = outcome.record[-1].decision if seen else ""
    named = [ruling for ruling in rulings if (ruling.reference or str(ruling.id)) == name]
    return max((ruling.id for ruling in named or rulings), default=0)


def derive_and_store(articles: Iterable[int]) -> None:
    """Bring these articles' states and publications up to date with their facts."""
    for batch in bulk.batches(articles):
        now = timezone.now()
        cases = derive(batch, now)
        Publication.objects.filter(pk__in=batch, status=Status.PROOF).delete()
        bulk.update(
            Article,
            [{"id": case.article["id"], "changed_at": now} | case.standing for case in cases],
        )
        if changed := [case for case in cases if case.changes_publication]:
            stored = _store_publications(changed, {})
            decisions = [case.decision for case in changed]
            events.append(list(zip(stored, decisions, strict=True)))
            if any(case.article["kind"] == Kind.PAGE for case in changed):
                SiteVersion.renew()  # Every page's footer links to it.
        settled.send(Article, articles=batch)


def carry_out_due() -> None:
    """Carry out the schedules and embargoes whose time has come."""
    due = Article.objects.arrived().filter(due_at__lte=timezone.now())
    while articles := list(due.values_list("pk", flat=True)[: bulk.BATCH]):
        with publication_lock():
            derive_and_store(articles)


def stage(articles: Collection[int]) -> None:
    """Do ahead of time all the work of settling these staged articles, and show none of it."""
    cases = derive(articles, timezone.now())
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
    _store_publications(shown, {"status": Status.PROOF})


def publish_staged(articles: QuerySet[Article]) -> None:
    """Let proved articles out, in a few statements however many they are."""
    proved = articles.filter(state=State.STAGED).exclude(staged_state="")
    proofs = Publication.objects.filter(status=Status.PROOF, pk__in=proved)
    events.append_first(proofs)
    proofs.update(status=Status.PUBLIC)
    proved.update(state=F("staged_state"))


def _store_publications(cases: list[Derivation], stamp: bulk.Row) -> list[bulk.Row]:
    shown = Manuscript.objects.filter(pk__in=[case.outcome.manuscript for case in cases])
    words = {
        row.id: row
        for row in shown.values_list("id", "article", "slug_stem", "synthetic", "tags", named=True)
    }
    taken = _taken([row.slug_stem for row in words.values()])
    tags = topics.enter(
        {row.article: msgspec.convert(row.tags, list[Tag]) for row in words.values()}
    )
    publications, listings, now = [], [], timezone.now()
    for case in cases:
        article = case.article
        row: bulk.Row = {"first_url": ""} | (case.publication or {}) | {"noticed_at": now}
        row |= (case.showing or {}) | stamp
        row["topics"] = msgspec.to_builtins(tags.get(article["id"], []))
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
                for tag in (row["topics"] if article["kind"] == Kind.STORY else ())
            ]
        elif row["status"] == Status.ERASED and not row["slug"].startswith("#"):
            row["slug"] = slugs.hashed(row["slug"])
            topics.forget([article["id"]])
        publications.append(row)
    Listing.objects.filter(publication__in=[case.article["id"] for case in cases]).delete()
    bulk.insert(Publication, publications, replacing="article_id")
    bulk.insert(Listing, listings)
    return publications


def _taken(stems: list[str]) -> set[str]:
    spellings = {spelling: stem for stem in stems for spelling in (stem, slugs.hashed(stem))}
    used = Publication.objects.filter(slug__in=spellings).values_list("slug", flat=True)
    return {spellings[slug] for slug in used}

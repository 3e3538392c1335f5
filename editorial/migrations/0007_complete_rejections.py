"""Release 0.1.0 recorded a rejection without undoing the schedule and approvals before it.

This appends the decisions that a rejection records today. None of them changes what readers have.
"""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import msgspec
from django.db import migrations
from django.utils import timezone

from editorial import gate
from editorial.vocabulary import State, Verdict

NOTE = "Recorded by an upgrade, to complete the rejection."


def complete_rejections(apps: Any, _: Any) -> None:
    articles, decisions, publications, audit = (
        apps.get_model("editorial", name).objects
        for name in ("Article", "Decision", "Publication", "AuditEntry")
    )
    rejected = decisions.filter(verdict=Verdict.REJECT).values("article")
    for article in articles.filter(pk__in=rejected).exclude(state=State.ERASED):
        stored = publications.filter(pk=article.pk).values_list("record", flat=True).first()
        record = msgspec.convert(stored or (), tuple[gate.Entry, ...])
        if not (undone := list(_left_standing(_rulings(article), record))):
            continue
        for verdict, approval, rejection in undone:
            # With the rejection's time, so that it makes no other schedule fall due.
            decision = article.decisions.create(
                manuscript_id=approval.manuscript,
                digest=approval.digest,
                verdict=verdict,
                editor_id=decisions.get(pk=rejection.id).editor_id,
                decided_at=rejection.decided_at,
                note=NOTE,
            )
            audit.create(
                actor="The portal",
                action=verdict,
                subject=article.upstream_id or article.key,
                decision=decision,
            )
        _store_state(article, record)


def _rulings(article: Any) -> list[gate.Ruling]:
    rows = article.decisions.order_by("id").values_list(*gate.Ruling.__struct_fields__)
    return [gate.Ruling(*row) for row in rows]


def _left_standing(
    rulings: list[gate.Ruling], record: tuple[gate.Entry, ...]
) -> Iterator[tuple[Verdict, gate.Ruling, gate.Ruling]]:
    """Each verdict to record, the approval that it undoes, and the rejection that calls for it."""
    standing = gate.standing_at(rulings, max(ruling.decided_at for ruling in rulings))
    unpublished = []
    if standing.schedule and all(entry.decision != standing.schedule.name for entry in record):
        unpublished.append((Verdict.CANCEL, standing.schedule))
    for approval in {each.manuscript: each for each in standing.approvals}.values():
        if all(entry.digest != approval.digest for entry in record):
            unpublished.append((Verdict.REVOKE, approval))
    for verdict, approval in unpublished:
        for later in rulings:
            if later.verdict == Verdict.REJECT and later.id > approval.id:
                had_been_public = record and record[0].at <= later.decided_at
                if later.digest == approval.digest or not had_been_public:
                    yield verdict, approval, later
                    break


def _store_state(article: Any, record: tuple[gate.Entry, ...]) -> None:
    now = timezone.now()
    # A schedule that stays and is overdue is left for the worker to carry out.
    before_due = article.due_at - timedelta(microseconds=1) if article.due_at else now
    facts = gate.Facts(latest=article.manuscript_id, editors=_rulings(article), draft=article.draft)
    result = gate.derive(facts, record, min(now, before_due))
    article.state, article.attention, article.due_at = result.state, result.attention, result.due_at
    article.changed_at = now
    article.save()


class Migration(migrations.Migration):
    dependencies = [("editorial", "0006_audit_codes")]
    operations = [migrations.RunPython(complete_rejections, migrations.RunPython.noop)]

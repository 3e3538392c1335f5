"""Telling staff of publication events, whatever caused them: an editor, a schedule or a feed."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from editorial.database.locks import publication_lock
from editorial.decisions.imports import IMPORTED
from editorial.models import Manuscript, PublicationEvent
from editorial.publishing import events
from editorial.teamwork.models import Assignment, LastAnnounced
from editorial.teamwork.notifications import notify, notify_editors
from editorial.teamwork.people import working_on
from editorial.teamwork.reasons import Reason
from editorial.vocabulary import EventKind, State

DID: dict[str, str] = {
    EventKind.PUBLISHED: "published",
    EventKind.UPDATED: "published new words for",
    EventKind.CORRECTED: "published a correction to",
    EventKind.WITHDRAWN: "withdrew",
    EventKind.REINSTATED: "reinstated",
}


def last_announced() -> int:
    return LastAnnounced.objects.values_list("number", flat=True).first() or 0


def are_due() -> bool:
    return last_announced() < events.last_number()


def announce() -> None:
    """All new events at once, so that a snapshot is one piece of news. One caller at a time."""
    last = events.last_number()
    new = PublicationEvent.objects.filter(number__gt=last_announced(), number__lte=last)
    new = _without_repeats(new.exclude(IMPORTED)).order_by("number")
    # Sifted before taking the lock, since there may be 100,000 of them.
    ours = list(_on_staff_stories(new).values_list("number", flat=True))
    retractions = new.filter(kind=EventKind.WITHDRAWN, decision__editor=None)
    retracted = retractions.values("publication").distinct().order_by().count()
    # Under the lock, an erasure comes wholly before these lines or takes them with it.
    with publication_lock() if ours or retracted else transaction.atomic():
        for event in _loaded(PublicationEvent.objects.filter(number__in=ours)):
            _tell_its_writers(event)
        if retracted > 1:
            text = f"{retracted:,} articles were withdrawn by their publishers"
            notify_editors(Reason.WITHDRAWN, text=text, path="/desk/?tab=withdrawn")
        elif retracted:
            for event in _loaded(retractions)[:1]:
                notify_editors(Reason.WITHDRAWN, article=event.publication.article)
        LastAnnounced.objects.update_or_create(pk=1, defaults={"number": last})


def _without_repeats(new: QuerySet[PublicationEvent]) -> QuerySet[PublicationEvent]:
    """A reworded notice and a new slug, date or filing are events too, but change no words."""
    earlier = PublicationEvent.objects.filter(
        publication=OuterRef("publication"), number__lt=OuterRef("number")
    )
    kind, digest = (Subquery(earlier.order_by("-number").values(c)[:1]) for c in ("kind", "digest"))
    reworded = Q(kind=EventKind.WITHDRAWN, kind_before=EventKind.WITHDRAWN)
    same_words = Q(kind=EventKind.UPDATED, digest=digest)
    return new.alias(kind_before=kind).exclude(reworded | same_words)


def _on_staff_stories(new: QuerySet[PublicationEvent]) -> QuerySet[PublicationEvent]:
    written = Manuscript.objects.filter(article=OuterRef("publication"), author__isnull=False)
    assigned = Assignment.objects.filter(article=OuterRef("publication"))
    return new.filter(Exists(written) | Exists(assigned), kind__in=DID)


def _loaded(found: QuerySet[PublicationEvent]) -> QuerySet[PublicationEvent]:
    kept = found.exclude(publication__article__state=State.ERASED)
    return kept.select_related("publication__article", "decision__editor").order_by("number")


def _tell_its_writers(event: PublicationEvent) -> None:
    article, editor = event.publication.article, event.decision.editor
    if event.kind == EventKind.WITHDRAWN and not editor:
        notify(working_on(article), Reason.WITHDRAWN, article=article)
    else:
        text = f"{editor or 'Its publisher'} {DID[event.kind]} your story"
        notify(working_on(article), Reason.PUBLISHED, article=article, actor=editor, text=text)

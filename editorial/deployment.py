"""What a web server's settings change for readers. `serve` calls this as it starts."""

from django.conf import settings
from django.db.models import OuterRef, Q, Subquery
from django.utils import timezone

from editorial import bulk, events, publishing
from editorial.locks import press
from editorial.models import Press, Publication, PublicationEvent, Site
from editorial.vocabulary import EventKind, Status


def adopt_settings(url: str) -> None:
    with press():
        _keep_ids(url)
        _show_or_hide_fiction()


def _keep_ids(url: str) -> None:
    """A withdrawal must reach subscribers under the id that they hold, wherever the site moves."""
    former = Site.current().url
    if former != url:
        Publication.objects.exclude(status=Status.PROOF).filter(first_url="").update(
            first_url=former
        )
        Site.objects.update(url=url)
        Press.begin_epoch()


def _show_or_hide_fiction() -> None:
    latest = PublicationEvent.objects.filter(publication=OuterRef("pk")).order_by("-number")
    fiction = Publication.objects.filter(synthetic=True).alias(
        last=Subquery(latest.values("kind")[:1])
    )
    unseen = Q(last=None) | Q(last=EventKind.REMOVED)
    shown = settings.PORTAL_SHOW_SYNTHETIC
    changed = fiction.filter(unseen, status=Status.PUBLIC) if shown else fiction.exclude(unseen)
    for batch in bulk.batches(list(changed.values_list("pk", flat=True))):
        cases = publishing.hear(batch, timezone.now())
        events.append([(case.publication, case.decision) for case in cases if case.publication])

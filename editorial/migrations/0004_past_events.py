"""Events for what was published before there were any, from each publication's record."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import migrations
from django.db.models import F, OuterRef, Subquery
from django.db.models.functions import Greatest

from editorial.database.bulk import batches


def fill(apps: Any, _: Any) -> None:
    articles, publications, decisions, events = (
        apps.get_model("editorial", name).objects
        for name in ("Article", "Publication", "Decision", "PublicationEvent")
    )
    changed_at = Subquery(articles.filter(pk=OuterRef("pk")).values("changed_at"))
    publications.filter(status__in=["unavailable", "erased"]).update(
        noticed_at=Greatest(changed_at, F("updated_at"))
    )
    seen = publications.exclude(status="proof")
    if not settings.PORTAL_SHOW_SYNTHETIC:
        seen = seen.filter(synthetic=False)
    past = sorted(_past(seen, decisions))
    for batch in batches(enumerate(past, 1)):
        events.bulk_create(
            events.model(
                number=number,
                publication_id=article,
                kind=kind,
                digest=digest,
                at=at,
                decision_id=decision,
            )
            for number, (at, article, _, kind, digest, decision) in batch
        )


def _past(publications: Any, decisions: Any) -> Iterator[tuple[datetime, int, int, str, str, int]]:
    for batch in batches(
        publications.values_list("pk", "status", "noticed_at", "record").iterator()
    ):
        theirs = decisions.filter(article__in=[pk for pk, *_ in batch]).order_by("id")
        named, latest = {}, {}
        for id, article, reference in theirs.values_list("id", "article", "reference"):
            named[article, reference or str(id)] = latest[article] = id
        for article, status, removed_at, record in batch:
            for place, entry in enumerate(record):
                at = datetime.fromisoformat(entry["at"])
                decision = named.get((article, entry["decision"]), latest[article])
                yield at, article, place, entry["event"], entry.get("digest", ""), decision
            if status in ("unavailable", "erased"):
                yield removed_at, article, len(record), "removed", "", latest[article]


def clear(apps: Any, _: Any) -> None:
    apps.get_model("editorial", "PublicationEvent").objects.all().delete()


class Migration(migrations.Migration):
    dependencies = [("editorial", "0003_new_columns_and_tables")]
    operations = [migrations.RunPython(fill, clear)]

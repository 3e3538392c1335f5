"""The alert that stays open while any of a feed's articles has two copies that disagree."""

from django.db.models import QuerySet

from editorial.models import Article
from editorial.vocabulary import Attention
from ingest.models import Connection
from ingest.monitoring.alerts import close_alerts, raise_alert

NAMED = 5


def of(connection: Connection) -> QuerySet[Article]:
    return Article.objects.filter(attention=Attention.CONFLICT, coverage__connection=connection)


def review(connection: Connection) -> None:
    ids = list(of(connection).values_list("upstream_id", flat=True)[: NAMED + 1])
    if not ids:
        close_alerts(connection, "conflict")
        return
    named = ", ".join(ids[:NAMED]) + (" and more" if len(ids) > NAMED else "")
    raise_alert(
        connection,
        "conflict",
        cause=f"Conflict: other content came under a known version or decision for {named}.",
        next_step="Compare the two copies on the desk. Keep the first, or ask for a new version.",
    )

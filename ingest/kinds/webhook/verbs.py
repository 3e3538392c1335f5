from django.db import transaction
from django.db.models.functions import Least

from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.publishing import events
from editorial.roles import Actor, Can, require
from ingest.kinds.webhook.audit_actions import WebhookAction
from ingest.kinds.webhook.models import WebhookPosition
from ingest.models import Connection
from ingest.setup import connections


def send_again(*, connection: Connection, first: int, by: Actor) -> None:
    """Have a worker post this event and all later ones, so that the latest still arrives last."""
    require(by, Can.MANAGE_CONNECTIONS)
    if not 1 <= first <= events.last_number():
        raise Refused(f"There is no event {first}.")
    with transaction.atomic():
        connections.sync_soon(connection=connection, by=by)
        later = WebhookPosition.objects.filter(connection=connection, delivered__gte=first)
        if later.update(delivered=first - 1, started_after=Least("started_after", first - 1)):
            AuditEntry.write(by, WebhookAction.SENT_AGAIN, connection, f"From event {first}")

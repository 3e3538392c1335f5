"""A token's alerts for unreadable items and refused answers: open while there is such an item."""

from ingest.models import Connection
from ingest.monitoring.alerts import close_alerts, raise_alert


def review(connection: Connection) -> None:
    items = connection.items.all().defer("raw").order_by("pk")
    if item := items.unreadable().first():
        raise_alert(
            connection,
            "unreadable",
            cause=f"{item} cannot be read. {item.fault}",
            next_step="Reject or dismiss it on the desk. Nothing is pulled until then.",
        )
    else:
        close_alerts(connection, "unreadable")
    if item := items.refused().last():
        raise_alert(
            connection,
            "refused",
            cause=f"Our answer for {item} was refused. {item.error}",
            next_step="Pulling goes on. Send it again or dismiss it on the desk.",
        )
    else:
        close_alerts(connection, "refused")

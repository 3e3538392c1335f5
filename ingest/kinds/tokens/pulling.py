"""Pulling and storing. Each pull spends one of the three sends that an item gets."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from editorial.database.locks import publication_lock
from editorial.manuscripts import submissions
from editorial.models import Article, AuditEntry
from ingest.kinds.tokens import parsing
from ingest.kinds.tokens.audit_actions import ItemAction
from ingest.kinds.tokens.client import Client
from ingest.kinds.tokens.models import Item, ItemOutcome, Pull
from ingest.kinds.tokens.origin import TOKEN
from ingest.kinds.tokens.schema import PulledItem
from ingest.models import Connection
from ingest.monitoring.alerts import close_alerts, raise_alert
from ingest.network.errors import Advice, UpstreamError
from ingest.schedule import clock
from ingest.schedule.polling import YEAR

MOST_SENDS = 3


def pull(connection: Connection, *, at_once: bool) -> int:
    """Pull once, and store what comes. Returns how many items are new.

    After a lost pull it waits for the connection's interval, unless told to go `at_once`.
    """
    client = Client(connection)
    lost = Pull.objects.filter(connection=connection).first()
    if lost and not at_once:
        _wait_for_the_interval(connection, lost)
    attempt = Pull(connection=connection, at=timezone.now(), sends=lost.sends + 1 if lost else 1)
    attempt.save()
    try:
        items = client.pull()
    except UpstreamError as error:
        if error.sent and (error.status is None or error.status >= 500 or error.status == 408):
            error.again_in = connection.every
            _alert_on_lost_pulls(attempt)
        elif lost:  # Nothing was handed out, so this one does not count.
            lost.save()
        else:
            attempt.delete()
        raise
    with transaction.atomic():
        new = sum(_store(connection, pulled) for pulled in items)
        if new:
            connection.mark_stored()
        if attempt.sends > MOST_SENDS and new:
            doubt = f"{attempt.sends - 1} pulls in a row were lost before this one."
            AuditEntry.write("The portal", ItemAction.ABANDONED, connection, doubt)
        attempt.delete()
        close_alerts(connection, "lost")
    return new


def parse_stored(connection: Connection) -> None:
    """Make an article of each raw item, or note why it cannot be read."""
    for pk in list(connection.items.unread().order_by("pk").values_list("pk", flat=True)):
        item = Item.objects.get(pk=pk)
        try:
            submission = parsing.parse(item.upstream_id, item.raw)
        except parsing.UnreadableItem as fault:
            item.update(fault=str(fault))
            continue
        article = Article(
            origin=TOKEN.name,
            scope=f"token:{connection.pk}",
            source=connection.name,
            upstream_id=item.upstream_id,
        )
        with publication_lock():
            submissions.submit(article, submission)
            item.update(article=article)


def _wait_for_the_interval(connection: Connection, lost: Pull) -> None:
    if clock.is_ahead(lost.at):  # How long ago it was is unknown, and a send must not be wasted.
        lost.at = timezone.now()
        lost.save()
    left = lost.at + timedelta(seconds=min(connection.every, YEAR)) - timezone.now()
    if left > timedelta():
        error = UpstreamError("The last pull was lost. The next keeps its interval.", Advice.RETRY)
        error.again_in = left.total_seconds()
        raise error


def _alert_on_lost_pulls(lost: Pull) -> None:
    if lost.sends > 1:
        raise_alert(
            lost.connection,
            "lost",
            cause=f"{lost.sends} pulls in a row have failed, and each may have counted as a send."
            " The service gives an item up after three.",
            next_step="Check the service. To be sure of losing nothing, pause the connection.",
        )


def _store(connection: Connection, pulled: PulledItem) -> bool:
    item, new = connection.items.get_or_create(
        fingerprint=pulled.fingerprint,
        defaults={
            "upstream_id": pulled.id,
            "raw": pulled.raw,
            "rule": pulled.rule,
            "deliveries": pulled.delivery_count,
        },
    )
    if not new:
        item.update(deliveries=pulled.delivery_count)
        if item.outcome in (ItemOutcome.ARRIVED, ItemOutcome.REFUSED):
            item.reopen()  # The service still holds it for us, so it needs the answer again.
    return new

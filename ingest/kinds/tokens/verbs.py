"""What editors do about items that have no article, and about answers that failed."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User

from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.models import AuditEntry
from editorial.roles import Can, require
from ingest.kinds.tokens import alerts
from ingest.kinds.tokens.audit_actions import ItemAction
from ingest.kinds.tokens.models import Item, ItemOutcome
from ingest.schedule import polling


def reject(*, item: Item, editor: User) -> None:
    """Turn an unreadable item down for good."""
    with _audited_change(item, editor, ItemAction.REJECTED):
        _require_unreadable(item)
        if not item.upstream_id:
            raise Refused("This item has no id, so the service cannot be told. Dismiss it instead.")
        item.update(rejected=True)
        polling.wake(item.connection)


def dismiss(*, item: Item, editor: User) -> None:
    """Take off the desk what cannot be answered: an item with no id, or a refused answer."""
    with _audited_change(item, editor, ItemAction.DISMISSED):
        if item.outcome == ItemOutcome.REFUSED and not item.acknowledged:
            item.update(acknowledged=True)
            return
        _require_unreadable(item)
        if item.upstream_id:
            raise Refused("This item has an id. Reject it, so that the service is told.")
        item.close(ItemOutcome.DISMISSED)
        polling.wake(item.connection)


def retry(*, item: Item, editor: User) -> None:
    """Send a refused answer once more."""
    with _audited_change(item, editor, ItemAction.ANSWER_RESENT):
        if item.outcome != ItemOutcome.REFUSED:
            raise Refused("The service has not refused this item's answer.")
        item.reopen()
        item.update(acknowledged=False)
        polling.wake(item.connection)


@contextmanager
def _audited_change(item: Item, editor: User, action: ItemAction) -> Iterator[None]:
    require(editor, Can.DECIDE)
    with publication_lock():
        item.refresh_from_db()
        yield
        AuditEntry.write(editor, action, item, f"From {item.connection}")
        alerts.review(item.connection)


def _require_unreadable(item: Item) -> None:
    if not item.fault:
        raise Refused("This item can be read. Decide on it from its review page.")
    if item.rejected or item.outcome:
        raise Refused("This item has been dealt with already.")

"""Asking a feed for one page."""

from urllib.parse import quote

from ingest import http
from ingest.contentfeed import quota, wire
from ingest.contentfeed.deliveries import Delivery, delivery
from ingest.contentfeed.models import Position
from ingest.errors import UpstreamError
from ingest.models import Connection

Page = wire.SnapshotPage | wire.ChangesPage

# The cause and the next step, for each of the contract's errors.
ERRORS = {
    400: (
        "The feed refused our cursor (400 invalid_cursor).",
        "Check the organization and the feed, then start a snapshot. No article has been removed.",
    ),
    401: ("The feed refused the API key (401 unauthorized).", ""),
    404: (
        "The feed is unknown, or outside the key's organization (404 feed_not_found).",
        "Check the URL, the feed and the key. No article has been removed.",
    ),
    410: ("The feed keeps ending our snapshots (410).", ""),
    429: (quota.SPENT, "Polling goes on after the wait, slowly enough to last the day."),
}
BAD_PAGE = "Nothing of that page was stored, and it will be asked for again. Tell the publisher."


def fetch(connection: Connection, position: Position) -> tuple[Page, list[Delivery]]:
    endpoint = "snapshot" if position.in_snapshot else "items"
    try:
        reply = http.request(
            "GET",
            connection.url,
            f"/api/v1/feeds/{quote(connection.feed, safe='')}/{endpoint}",
            headers={"Authorization": f"Bearer {connection.secret}"},
            params={"cursor": position.cursor} if position.cursor else None,
        )
    except UpstreamError as error:
        if error.status == 429:
            quota.exhausted(connection, error.retry_after)
        raise error.reworded(*ERRORS.get(error.status or 0, (str(error), ""))) from None
    connection.count_request()
    try:
        page = (
            _snapshot_page(reply, position)
            if position.in_snapshot
            else http.decode(reply.body, wire.ChangesPage)
        )
        items = wire.read_items(page, connection.organization, connection.feed)
    except UpstreamError as error:
        raise error.reworded(str(error), BAD_PAGE) from None
    return page, [delivery(item) for item in items]


def _snapshot_page(reply: http.Reply, position: Position) -> Page:
    page = http.decode(reply.body, wire.SnapshotPage)
    pinned = (position.snapshot_id, position.coverage_revision)
    if position.cursor and (page.snapshot_id, page.coverage_revision) != pinned:
        raise UpstreamError(
            "The feed changed `snapshot_id` or `coverage_revision` in mid-snapshot."
        )
    return page

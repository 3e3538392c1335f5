"""Reading a feed's pages."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from urllib.parse import quote

from msgspec import Struct

from ingest import http
from ingest.contentfeed import quota, wire
from ingest.contentfeed.deliveries import Delivery, delivery
from ingest.contentfeed.models import Position
from ingest.errors import UpstreamError
from ingest.models import Connection

Page = wire.SnapshotPage | wire.ChangesPage

BATCH_BYTES = 2**20
PATIENCE = 0.05  # Seconds to wait for another page before committing those in hand.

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


class Batch(Struct):
    """Consecutive pages, to be committed together."""

    last: Page
    pages: int = 0
    deliveries: list[Delivery] = []


def batches(connection: Connection, position: Position) -> Iterator[Batch]:
    """The rest of the snapshot or of the changes.

    A snapshot is read one page ahead, and pages that come quickly share a commit.
    The next page of changes is asked for only when the last has been committed.
    """
    cursor, pin = position.cursor, (position.snapshot_id, position.coverage_revision)
    endpoint = "snapshot" if position.in_snapshot else "items"
    asked: set[int] = set()
    batch, weight = None, 0
    with ThreadPoolExecutor(1) as line:
        while True:
            asked.add(hash(cursor))
            answer = line.submit(_ask, connection, endpoint, cursor)
            if batch and (weight >= BATCH_BYTES or not wait([answer], PATIENCE).done):
                yield batch
                batch, weight = None, 0
            try:
                body = _body(connection, answer)
                page, deliveries = _read(connection, endpoint, body, pin if cursor else None, asked)
            except UpstreamError:
                yield from [batch] if batch else []
                raise
            before = batch or Batch(page)
            batch = Batch(page, before.pages + 1, before.deliveries + deliveries)
            cursor, weight = page.next_cursor, weight + max(len(body), BATCH_BYTES // 20)
            if isinstance(page, wire.SnapshotPage) and page.has_more:
                pin = (page.snapshot_id, page.coverage_revision)
                continue
            yield batch
            batch, weight = None, 0
            if not page.has_more:
                return


def probe(connection: Connection) -> None:
    """Ask for one page and check it, storing nothing."""
    with ThreadPoolExecutor(1) as line:
        body = _body(connection, line.submit(_ask, connection, "snapshot", ""))
    _read(connection, "snapshot", body, None, set())


def _ask(connection: Connection, endpoint: str, cursor: str) -> http.Reply:
    return http.request(
        "GET",
        connection.url,
        f"/api/v1/feeds/{quote(connection.feed, safe='')}/{endpoint}",
        headers={"Authorization": f"Bearer {connection.secret}"},
        params={"cursor": cursor} if cursor else None,
    )


def _body(connection: Connection, answer: Future[http.Reply]) -> bytes:
    try:
        body = answer.result().body
    except UpstreamError as error:
        if error.status == 429:
            quota.exhausted(connection, error.retry_after)
        raise error.reworded(*ERRORS.get(error.status or 0, (str(error), ""))) from None
    connection.count_request()
    return body


def _read(
    connection: Connection, endpoint: str, body: bytes, pin: object, asked: set[int]
) -> tuple[Page, list[Delivery]]:
    page: Page
    try:
        if endpoint == "items":
            page = http.decode(body, wire.ChangesPage)
        else:
            page = http.decode(body, wire.SnapshotPage)
            if pin and pin != (page.snapshot_id, page.coverage_revision):
                raise UpstreamError("`snapshot_id` or `coverage_revision` changed in mid-snapshot.")
        if page.has_more and hash(page.next_cursor) in asked:
            raise UpstreamError("The feed's cursor goes round in a circle.")
        items = wire.read_items(page, connection.organization, connection.feed)
    except UpstreamError as error:
        raise error.reworded(str(error), BAD_PAGE) from None
    return page, [delivery(item) for item in items]

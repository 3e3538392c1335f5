"""Step 1: fetch a feed's pages, and have step 2 parse their items."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from urllib.parse import quote

from msgspec import Raw, Struct

from ingest.kinds.contentfeed import quota, step2_parse, wire
from ingest.kinds.contentfeed.error_wording import explain
from ingest.kinds.contentfeed.kind import FeedOptions
from ingest.kinds.contentfeed.step2_parse import BadItem, ParsedItem, SoundItem
from ingest.models import Connection
from ingest.network import http
from ingest.network.errors import UpstreamError

FeedPage = wire.SnapshotPage | wire.ChangesPage

BATCH_BYTES = 2**20
NEXT_PAGE_WAIT = 0.05  # Seconds to wait for another page before committing those in hand.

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
    429: (quota.SPENT, "Polling goes on by itself after the wait."),
}


class BadPage(UpstreamError):
    """A reply that gives no way to go on, with whatever items could be read from it."""

    def __init__(self, fault: str, items: list[ParsedItem]) -> None:
        next_step = "Tell the publisher. The page will be asked for again."
        super().__init__(f"The feed's page breaks the contract: {fault}.", next_step=next_step)
        self.items = items


class PageBatch(Struct):
    """Consecutive pages, to be committed together. A page with a bad item is a batch alone."""

    last: FeedPage
    pages: int = 0
    items: list[ParsedItem] = []

    @property
    def sound_items(self) -> list[SoundItem]:
        return [item for item in self.items if isinstance(item, SoundItem)]

    @property
    def bad_items(self) -> list[BadItem]:
        return [item for item in self.items if isinstance(item, BadItem)]


def batches(
    connection: Connection, endpoint: str, cursor: str, pin: object = None
) -> Iterator[PageBatch]:
    """The rest of the snapshot or of the changes.

    A snapshot is read one page ahead, and pages that come quickly share a commit.
    The next page of changes is asked for only when the last has been committed.
    """
    asked: set[int] = set()
    batch, weight = None, 0
    with ThreadPoolExecutor(1) as thread:
        while True:
            asked.add(hash(cursor))
            answer = thread.submit(_ask, connection, endpoint, cursor)
            if batch and (weight >= BATCH_BYTES or not wait([answer], NEXT_PAGE_WAIT).done):
                yield batch
                batch, weight = None, 0
            try:
                body = _body(connection, answer)
                page, read = _read(connection, endpoint, body, pin if cursor else None, asked)
            except UpstreamError:
                yield from [batch] if batch else []
                raise
            bad = any(isinstance(item, BadItem) for item in read)
            if bad and batch:
                yield batch
            before = batch if batch and not bad else PageBatch(page)
            batch = PageBatch(page, before.pages + 1, before.items + read)
            cursor, weight = page.next_cursor, weight + max(len(body), BATCH_BYTES // 20)
            if isinstance(page, wire.SnapshotPage):
                pin = (page.snapshot_id, page.coverage_revision)
                if page.has_more and not bad:
                    continue
            yield batch
            batch, weight = None, 0
            if not page.has_more:
                return


def probe(connection: Connection) -> None:
    """Ask for one page and check it, storing nothing."""
    with ThreadPoolExecutor(1) as thread:
        body = _body(connection, thread.submit(_ask, connection, "snapshot", ""))
    for item in _read(connection, "snapshot", body, None, set())[1]:
        if isinstance(item, BadItem):
            raise UpstreamError(item.cause)


def _ask(connection: Connection, endpoint: str, cursor: str) -> http.HttpReply:
    return http.request(
        "GET",
        connection.url,
        f"/api/v1/feeds/{quote(FeedOptions.of(connection).feed, safe='')}/{endpoint}",
        headers={"Authorization": f"Bearer {connection.secret}"},
        params={"cursor": cursor} if cursor else None,
    )


def _body(connection: Connection, answer: Future[http.HttpReply]) -> bytes:
    try:
        body = http.result(answer).body
    except UpstreamError as error:
        if error.status == 429:
            quota.exhausted(connection, error)
        raise error.reworded(*ERRORS.get(error.status or 0, (str(error), ""))) from None
    connection.count_request()
    return body


def _read(
    connection: Connection, endpoint: str, body: bytes, pin: object, asked: set[int]
) -> tuple[FeedPage, list[ParsedItem]]:
    def read(raws: list[Raw]) -> list[ParsedItem]:
        options = FeedOptions.of(connection)
        return step2_parse.read(raws, options.organization, options.feed)

    shape: type[FeedPage] = wire.ChangesPage if endpoint == "items" else wire.SnapshotPage
    try:
        page = http.decode(body, shape)
    except UpstreamError as error:
        fields = step2_parse.readable({"page": Raw(body)}, "page", step2_parse.Fields) or {}
        salvaged = read(step2_parse.readable(fields, "items", list[Raw]) or [])
        raise BadPage(explain(error, shape), salvaged) from None
    if isinstance(page, wire.SnapshotPage) and pin not in (
        None,
        (page.snapshot_id, page.coverage_revision),
    ):
        fault = "`snapshot_id` or `coverage_revision` changed in mid-snapshot"
        raise BadPage(fault, read(page.items))
    if page.has_more and hash(page.next_cursor) in asked:
        raise BadPage("its cursor goes round in a circle", read(page.items))
    return page, read(page.items)

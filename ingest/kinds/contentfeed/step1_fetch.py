"""Step 1: fetch a feed's pages, and have step 2 parse their items."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from django.db import Error
from msgspec import Raw, Struct

from ingest.kinds.contentfeed import quota, schema, step2_parse
from ingest.kinds.contentfeed.error_wording import explain
from ingest.kinds.contentfeed.kind import FeedOptions
from ingest.kinds.contentfeed.step2_parse import BadItem, ParsedItem, SoundItem
from ingest.models import Connection
from ingest.network import http
from ingest.network.errors import UpstreamError

FeedPage = schema.SnapshotPage | schema.ChangesPage

BATCH_BYTES = 2**20
PAGES_WAIT = 0.25  # Seconds to wait for more pages before committing those in hand.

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


class _Reader:
    """Asks for pages and parses them on a thread of its own, so without the database."""

    def __init__(self, connection: Connection, endpoint: str, cursor: str, pin: object) -> None:
        self.connection, self.endpoint, self.cursor, self.pin = connection, endpoint, cursor, pin
        self.asked: set[int] = set()
        self.pages: deque[PageBatch] = deque()
        self.answered = self.counted = 0
        self.has_more, self.stopped = True, False

    def read_a_batch(self) -> bool:
        """True if the next may be read before this one is committed."""
        weight = 0
        while weight < BATCH_BYTES and not self.stopped:
            self.asked.add(hash(self.cursor))
            body = _ask(self.connection, self.endpoint, self.cursor).body
            self.answered += 1
            pin = self.pin if self.cursor else None
            page, items = _read(self.connection, self.endpoint, body, pin, self.asked)
            self.cursor, self.has_more = page.next_cursor, page.has_more
            self.pages.append(batch := PageBatch(page, 1, items))
            if not isinstance(page, schema.SnapshotPage):
                return False
            self.pin = (page.snapshot_id, page.coverage_revision)
            if batch.bad_items or not page.has_more:
                return False
            weight += max(len(body), BATCH_BYTES // 20)
        return True

    def take(self) -> list[PageBatch]:
        """All that has been read so far."""
        batches: list[PageBatch] = []
        for _ in range(len(self.pages)):
            page = self.pages.popleft()
            if batches and not page.bad_items:
                before = batches.pop()
                page = PageBatch(page.last, before.pages + 1, before.items + page.items)
            batches.append(page)
        return batches

    def count_requests(self) -> None:
        if new := self.answered - self.counted:
            self.counted += new
            self.connection.count_request(new)


def batches(
    connection: Connection, endpoint: str, cursor: str, pin: object = None
) -> Iterator[PageBatch]:
    """The rest of the snapshot or of the changes.

    A snapshot's next batch is read while the last is being stored.
    The next page of changes is asked for only when the last has been committed.
    """
    reader = _Reader(connection, endpoint, cursor, pin)
    with ThreadPoolExecutor(1) as thread:
        reading = thread.submit(reader.read_a_batch)
        try:
            while True:
                done = http.is_done(reading, PAGES_WAIT)
                in_hand = reader.take()
                if reads_on := done and not reading.exception() and reading.result():
                    reading = thread.submit(reader.read_a_batch)
                reader.count_requests()
                yield from in_hand
                if done and not reads_on:
                    _raise_any_failure(connection, reading)
                    if not reader.has_more:
                        return
                    reading = thread.submit(reader.read_a_batch)
        finally:
            reader.stopped = True
            with suppress(Error):  # If the database has failed, that is being reported already.
                reader.count_requests()


def probe(connection: Connection) -> None:
    """Ask for one page and check it, storing nothing."""
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(_ask, connection, "snapshot", "")
        _raise_any_failure(connection, answer)
    connection.count_request()
    for item in _read(connection, "snapshot", answer.result().body, None, set())[1]:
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


def _raise_any_failure(connection: Connection, answer: Future[Any]) -> None:
    try:
        http.result(answer)
    except BadPage:
        raise
    except UpstreamError as error:
        if error.status == 429:
            quota.exhausted(connection, error)
        raise error.reworded(*ERRORS.get(error.status or 0, (str(error), ""))) from None


def _read(
    connection: Connection, endpoint: str, body: bytes, pin: object, asked: set[int]
) -> tuple[FeedPage, list[ParsedItem]]:
    def read(raws: list[Raw]) -> list[ParsedItem]:
        options = FeedOptions.of(connection)
        return step2_parse.read(raws, options.organization, options.feed)

    shape: type[FeedPage] = schema.ChangesPage if endpoint == "items" else schema.SnapshotPage
    try:
        page = http.decode(body, shape)
    except UpstreamError as error:
        fields = step2_parse.readable({"page": Raw(body)}, "page", step2_parse.Fields) or {}
        salvaged = read(step2_parse.readable(fields, "items", list[Raw]) or [])
        raise BadPage(explain(error, shape), salvaged) from None
    if isinstance(page, schema.SnapshotPage) and pin not in (
        None,
        (page.snapshot_id, page.coverage_revision),
    ):
        fault = "`snapshot_id` or `coverage_revision` changed in mid-snapshot"
        raise BadPage(fault, read(page.items))
    if page.has_more and hash(page.next_cursor) in asked:
        raise BadPage("its cursor goes round in a circle", read(page.items))
    return page, read(page.items)

"""Whether a page in memory is still true. Only a fresh read of the database can say."""

import asyncio
import logging
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from django.db import connection

from portal.pagecache.lanes import Lane
from portal.pagecache.refusals import NO_DATABASE, Refusal

logger = logging.getLogger(__name__)

PATIENCE = 5  # Seconds that one read may take.
MOST_CHANGES = 20_000  # Past this many changed articles, it is cheaper to forget every page.

EVENTS = "editorial_publicationevent"
NEWEST = (
    f"SELECT version, number, at FROM editorial_siteversion LEFT JOIN {EVENTS}"
    f" ON number = (SELECT MAX(number) FROM {EVENTS})"
)
SINCE = (
    f"SELECT number, at, publication_id FROM {EVENTS}"
    " WHERE number BETWEEN {first:d} AND {last:d} ORDER BY number LIMIT {most:d}"
)


class Reading(NamedTuple):
    version: str
    event: tuple[int, object]  # The number and time of the last publication event.
    # The articles changed since the reading before, or None if that cannot be told.
    changed: list[int] | None


class Watch:
    """Numbers the states of the site that this process has seen. Each is a *moment*.

    A page belongs to the moment that was current when its rendering began. A commit that lands
    during the rendering therefore starts a later moment, for which the page does not count.
    """

    def __init__(self, lane: Lane, *, forget: Callable[[], None]) -> None:
        self.moment = 0
        self.era = object()  # Replaced when every page changes at once.
        self._lane = lane
        self._forget = forget
        self._oldest = 0  # No page from before this moment is true.
        self._changed_at: dict[int, int] = {}
        self._last: Reading | None = None
        self._waiting: list[asyncio.Future[int]] = []
        self._reader: asyncio.Task[None] | None = None

    def now(self) -> asyncio.Future[int]:
        """The moment, by a read that begins after this call. Callers who wait together share it."""
        self._waiting.append(answer := asyncio.get_running_loop().create_future())
        if not self._reader:
            self._reader = asyncio.create_task(self._read_while_wanted())
        return answer

    def vouches(self, rendered: int, article: int | None, now: int) -> bool:
        """Whether a page from the moment `rendered` may answer a request that was told `now`."""
        if rendered >= now:
            return True
        return article is not None and rendered >= self._changed_at.get(article, self._oldest)

    async def _read_while_wanted(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, []
            answered = await self._read()
            for answer in batch:
                if answer.cancelled():
                    continue
                if answered:
                    answer.set_result(self.moment)
                else:
                    answer.set_exception(Refusal(*NO_DATABASE))
        self._reader = None

    async def _read(self) -> bool:
        try:
            async with asyncio.timeout(PATIENCE):
                self._take(await self._lane.run(partial(_read_press, self._last)))
        except Exception as error:
            if self._last:
                logger.error("No page is served until the database answers: %r", error)
            self._last = None
        return self._last is not None

    def _take(self, reading: Reading) -> None:
        self._last = reading
        if reading.changed == []:
            return
        self.moment += 1
        if reading.changed is None or len(self._changed_at) + len(reading.changed) > MOST_CHANGES:
            self.era = object()
            self._oldest = self.moment
            self._changed_at = {}
            self._forget()
        else:
            self._changed_at.update(dict.fromkeys(reading.changed, self.moment))


def _read_press(last: Reading | None) -> Reading:
    try:
        return _compare(last)
    except Exception:
        # The database may have restarted, and perhaps from an older copy.
        connection.close()
        return _compare(None)


def _compare(last: Reading | None) -> Reading:
    [(version, number, at)] = _rows(NEWEST)
    now = Reading(version, (number or 0, at), None)
    if not last or version != last.version:
        return now
    if now.event == last.event:
        return now._replace(changed=[])
    # An older copy, or a replica that lagged, lacks our last event or has another in its place.
    seen, seen_at = last.event
    since = _rows(SINCE.format(first=seen, last=now.event[0], most=MOST_CHANGES + 2))
    if not since or (seen and since.pop(0)[:2] != (seen, seen_at)):
        return now
    return now._replace(changed=[article for _, _, article in since])


def _rows(query: str) -> list[Any]:
    """Straight through the driver: Django's cursor would cost more than the read."""
    connection.ensure_connection()
    rows: list[Any] = connection.connection.execute(query).fetchall()
    return rows

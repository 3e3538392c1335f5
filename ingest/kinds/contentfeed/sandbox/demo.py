"""The demo's feed: a few days of back numbers, then a newsroom that keeps working."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from ingest.kinds.contentfeed.sandbox.newsroom import Newsroom
from ingest.kinds.contentfeed.sandbox.schema import Article
from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.sandbox.demo import Demo

BACK_NUMBERS = 60
BETWEEN_BACK_NUMBERS = timedelta(minutes=97)
SECONDS_BETWEEN_STEPS = 8
CORRECTION = "An earlier version did not say that the match was played under a closed roof."


@contextmanager
def running(announce: Callable[[str], None], port: int = 0) -> Iterator[Demo]:
    with FeedService().start(port) as service:
        newsroom = service.newsroom
        stories = [
            newsroom.publish(synthetic=True, at=service.now() - BETWEEN_BACK_NUMBERS * age)
            for age in range(BACK_NUMBERS, 0, -1)
        ]
        _correct(newsroom, stories[-20])
        newsroom.release(synthetic=True)
        stopping = threading.Event()

        def work() -> None:
            steps = _shift(newsroom, stories)
            while not stopping.wait(SECONDS_BETWEEN_STEPS):
                announce(next(steps))

        threading.Thread(target=work, daemon=True).start()
        try:
            yield Demo(
                kind="contentfeed",
                name="tennis-wire",
                url=service.url,
                secret=service.key,
                every=2,
                options={"organization": service.organization, "feed": service.feed},
            )
        finally:
            stopping.set()


def _shift(newsroom: Newsroom, stories: list[Article]) -> Iterator[str]:
    """One story goes public, one is corrected and one is withdrawn, over and over."""
    while True:
        stories.append(newsroom.release(synthetic=True))
        yield f"The publisher is reviewing “{stories[-1].title}”."
        newsroom.approve(stories[-1].id)
        yield f"Published: “{stories[-1].title}”."
        if len(stories) % 2:
            yield f"Corrected: “{_correct(newsroom, stories[-1]).title}”."
            newsroom.retract(stories[-2].id)
            yield f"Withdrawn: “{stories[-2].title}”."


def _correct(newsroom: Newsroom, story: Article) -> Article:
    body = f"{story.body_text}\n\nThe match was played under a closed roof."
    return newsroom.correct(story.id, CORRECTION, body_text=body)

import pytest

from ingest.sandbox.feed import FeedService


@pytest.fixture
def wire():
    with FeedService(page_size=5) as service:
        yield service

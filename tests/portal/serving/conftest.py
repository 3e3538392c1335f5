import pytest

from ingest.kinds.contentfeed.sandbox.service import FeedService


@pytest.fixture
def wire():
    with FeedService(page_size=5) as service:
        yield service

"""The sandbox feed, connected. Import the fixtures into a test module or a conftest."""

import pytest

from editorial.models import Article, Publication
from editorial.roles import OPERATOR
from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.models import Connection
from ingest.schedule import polling
from ingest.setup import connections


def connect_feed(service, name="wire", feed=None, **options):
    return connections.connect(
        kind="contentfeed",
        name=name,
        url=service.url,
        secret=service.key,
        organization=service.organization,
        feed=feed or service.feed,
        by=OPERATOR,
        **options,
    )


def sync(name="wire"):
    """One pass, as the `sync` command makes it."""
    return polling.run(Connection.objects.get(name=name))


def stored(story):
    """Our article for one of the sandbox's."""
    return Article.objects.get(upstream_id=story.id)


def public_ids():
    return set(Publication.objects.public().values_list("article__upstream_id", flat=True))


@pytest.fixture
def feed(db):
    """A `FeedService`, connected as "wire". Its `newsroom` issues versions; `sync` reads them."""
    with FeedService() as service:
        connect_feed(service)
        yield service

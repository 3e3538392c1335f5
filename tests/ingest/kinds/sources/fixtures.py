from datetime import timedelta

import pytest
from django.db.models import F

from editorial.roles import OPERATOR
from ingest.kinds.sources.models import Import, SourceFeed
from ingest.kinds.sources.sandbox.demo import stock
from ingest.kinds.sources.sandbox.service import Sources
from ingest.models import Connection, RateLimit
from ingest.schedule import polling
from ingest.setup import connections


def connect(service, name="whats-on", *, feed_type="events", secret=None, **options):
    service.feed(feed_type, name)
    return connections.connect(
        kind="sources",
        name=name,
        url=service.url,
        secret=secret or service.owner_token,
        feed_type=feed_type,
        feed=name,
        by=OPERATOR,
        **options,
    )


@pytest.fixture
def service():
    with Sources() as service:
        stock(service)
        yield service


@pytest.fixture
def feed(db, service):
    return connect(service)


def held(service, kind):
    """The service's newest source of this type."""
    return next(one for one in reversed(service.feed().sources.values()) if one["type"] == kind)


def sent(service, method):
    return [request for request in service.requests if request.method == method]


def let_pass(service, seconds):
    """Move the service's clock on, and our stored times back by as much."""
    service.advance(timedelta(seconds=seconds))
    set_back(seconds)


def set_back(seconds):
    gap = timedelta(seconds=seconds)
    for window in RateLimit.objects.all():
        window.request_times = [at - seconds for at in window.request_times]
        window.save()
    SourceFeed.objects.update(
        adds_not_before=F("adds_not_before") - gap, changes_not_before=F("changes_not_before") - gap
    )
    Connection.objects.update(
        not_before=F("not_before") - gap, next_poll_at=F("next_poll_at") - gap
    )


def work_through(service, feed):
    """Poll as a worker would, skipping just the waits that it asks for."""
    for _ in range(30):
        feed.refresh_from_db()
        result = polling.run(feed)
        if not feed.imports.filter(state=Import.State.RUNNING).exists():
            return
        let_pass(service, result.again_in or 0)
    raise AssertionError(f"The import does not end: {result.summary}")

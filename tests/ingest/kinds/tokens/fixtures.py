"""A sandbox content token, connected, and the ways in which it gets polled."""

from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from editorial.models import Article
from editorial.roles import OPERATOR
from ingest import tasks
from ingest.kinds.tokens.models import Pull
from ingest.kinds.tokens.sandbox.service import Tokens
from ingest.models import Connection
from ingest.schedule import polling
from ingest.setup import connections


@pytest.fixture
def service():
    with Tokens() as service:
        yield service


@pytest.fixture
def token(db, service):
    return connect(service)


@pytest.fixture
def batch_token(db, service):
    return connect(service, batch=True)


def connect(service, name="guides", secret=None, **options):
    return connections.connect(
        kind="tokens",
        name=name,
        url=service.url,
        secret=secret or service.token,
        by=OPERATOR,
        **options,
    )


def sync(token):
    """A pass as the `sync` command makes it."""
    connection = Connection.objects.get(pk=token.pk)
    connection.by_hand = True
    return polling.run(connection)


def work(token):
    """A worker's turn, which does nothing unless the token is due."""
    tasks.poll(token.pk)
    token.refresh_from_db()


def elapse(seconds):
    passed = timedelta(seconds=seconds)
    Connection.objects.update(
        next_poll_at=F("next_poll_at") - passed, not_before=F("not_before") - passed
    )
    Pull.objects.update(at=F("at") - passed)


def due_in(token):
    token.refresh_from_db()
    return (token.next_poll_at - timezone.now()).total_seconds()


def article_of(item):
    return Article.objects.get(upstream_id=item.id)


def received(service, token, title="Grips for wet days"):
    """The sandbox's item, and the article that it has become."""
    item = service.offer(title)
    sync(token)
    return item, article_of(item)


def alerts(token):
    return {alert.code: alert.cause for alert in token.alerts.open()}

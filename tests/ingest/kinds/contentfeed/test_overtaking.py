from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connections

from ingest import tasks
from ingest.models import Connection
from ingest.schedule import polling
from tests.feeds import sync


@pytest.mark.django_db(transaction=True)
def test_a_worker_overtakes_a_sync_only_once(feed):
    def slow_sync():
        try:
            return sync()
        finally:
            connections.close_all()

    def worker_polls():
        feed.newsroom.publish()
        connection, asked = Connection.objects.get(), len(feed.requests)
        polling.wake(connection)
        tasks.poll(connection.pk)
        return len(feed.requests) > asked

    sync()
    first = feed.hold()
    with ThreadPoolExecutor() as pool:
        try:
            slow = pool.submit(slow_sync)
            first.wait()
            assert worker_polls()
            second = feed.hold()
            first.release()
            second.wait()
            assert not worker_polls()
        finally:
            feed.recover()
        assert slow.result().caught_up

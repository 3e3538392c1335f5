"""An import in a real worker. Only the waits between minutes are skipped, on both clocks."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta

import psutil

from ingest.kinds.sources.sandbox.service import Sources
from tests.equipment import eventually
from tests.ingest.kinds.sources.fixtures import sent

SITES = [f"site{number}.example" for number in range(100)]
START = f"""
from editorial.roles import OPERATOR
from ingest.models import Connection
from ingest.kinds.sources import import_verbs
data = "\\n".join({SITES}).encode()
feed = Connection.objects.get()
job = import_verbs.preview(connection=feed, data=data, title="list", by=OPERATOR)
import_verbs.start(job=job, by=OPERATOR)
"""
AFTER_THE_PASS = """
from editorial.database.locks import named_lock
from editorial.models import AuditEntry
from ingest.kinds.sources.models import Import
from tests.ingest.kinds.sources.fixtures import set_back
with named_lock("poll 1"):
    {}
"""


def test_a_killed_worker_and_a_lost_reply_add_each_site_once_within_the_limit(node):
    def after_the_pass(posts, code):
        eventually(lambda: len(sent(service, "POST")) >= posts, 120)
        return node.python(AFTER_THE_PASS.format(code))

    def skip_a_minute(posts):
        after_the_pass(posts, "pass")  # An add too many would have been sent by now.
        service.advance(timedelta(seconds=62))
        after_the_pass(posts, "set_back(62)")

    with Sources() as service:
        feed = service.feed()
        halfway = service.hold(method="POST", after=49)
        service.lose_reply(method="POST", after=9)
        options = "--url", service.url, "--feed-type", "events", "--feed", "whats-on"
        node.run("connect", "sources", "whats-on", *options, input=service.owner_token)
        node.python(START)
        server = node.serve()
        skip_a_minute(30)

        halfway.wait(120)
        for process in [psutil.Process(server.process.pid), *server.descendants()]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        assert len(feed.domains) == 50, [request.body for request in sent(service, "POST")]
        node.serve()
        skip_a_minute(60)
        skip_a_minute(90)

        report = "print(Import.objects.get().state, Import.objects.get().tally()['added'])"
        assert after_the_pass(100, report) == "done 100"
        audit = "print(AuditEntry.objects.filter(action='source.added').count())"
        assert after_the_pass(100, audit) == "100"
        assert feed.domains == SITES
        assert set(Counter(request.body for request in sent(service, "POST")).values()) == {1}
        assert service.rate_limited == 0

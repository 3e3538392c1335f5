"""Real processes, ended by SIGKILL at each step from the pull to the confirmation."""

import signal
from pathlib import Path

import pytest

from ingest.sandbox.server import Reply
from tests.equipment import eventually

SET_UP = """
from django.contrib.auth.models import User
from editorial.roles import OPERATOR
from ingest.setup.connections import connect
User.objects.create_superuser("chief")
connect(kind="tokens", name="guides", url="{0.url}", secret="{0.token}", every={1}, by=OPERATOR)
"""
SCHEDULE = """
from datetime import timedelta
from django.contrib.auth.models import User
from django.utils import timezone
from editorial.decisions import verbs
from editorial.models import Article
import time_machine
article, editor = Article.objects.get(), User.objects.get()
with time_machine.travel(timezone.now(), tick=False):  # So that only a worker can find it due.
    soon = timezone.now() + timedelta(seconds=1)
    verbs.publish(article=article, digest=article.latest.digest, editor=editor, at=soon)
"""
TALLY = """
from editorial.models import Decision, Manuscript, Publication
from ingest.kinds.tokens.models import Item
print(*(model.objects.count() for model in (Manuscript, Decision, Publication)), end=" ")
print(*Item.objects.order_by("pk").values_list("outcome", flat=True))
"""
STORING = "DELETE FROM tokens_pull"  # Each of these is the last write of its transaction.
READING = "SET article_id"
PUBLISHING = "INSERT INTO editorial_publicationevent"
ANSWERED = "SET outcome"


@pytest.fixture
def trap(node, tmp_path):
    file = tmp_path / "trap"
    node.settings |= {"PYTHONPATH": str(Path(__file__).with_name("trap")), "TRAP": str(file)}

    def set_at(sql):
        file.with_suffix(".new").write_text(sql)
        file.with_suffix(".new").rename(file)
        return lambda: eventually(lambda: not file.exists())

    return set_at


def test_a_worker_killed_at_each_step_loses_and_doubles_nothing(node, service, trap):
    item, following = service.offer("Grips for wet days"), service.offer("The next one")
    node.run("migrate")
    node.python(SET_UP.format(service, 1))
    pulling, storing = service.hold(), trap(STORING)
    server = node.serve()

    def kill_worker(hold):
        hold.wait(120)
        server.child("worker").kill()

    kill_worker(pulling)
    storing()
    trap(READING)()
    [article] = eventually(node.articles)
    assert (article["state"], item.status, item.sends) == ("review", "reserved", 3)

    unsent = service.hold(method="POST")
    service._faults[-1].instead = Reply(503)
    sent = service.hold(method="POST")
    publishing = trap("INSERT INTO editorial_publication")
    node.python(SCHEDULE)
    publishing()
    unsent.wait(120)
    assert server.get("/articles/grips-for-wet-days/").status_code == 200
    kill_worker(unsent)
    sent.wait(120)
    answered = trap(ANSWERED)
    kill_worker(sent)
    answered()

    eventually(lambda: len(node.articles()) == 2)
    assert (item.status, item.sends, following.sends) == ("used", 3, 1)
    assert node.python(TALLY) == "2 1 1 arrived"
    assert server.log.count("The worker process ended with status -9") == 7
    assert service.token not in server.log + server.output


def test_a_killed_pull_counts_as_a_send_for_workers_and_sync_works_at_once(node, service, trap):
    item = service.offer("Grips for wet days")
    node.run("migrate")
    node.python(SET_UP.format(service, 900))
    trap(STORING)
    node.run("sync", "guides", status=-signal.SIGKILL)
    node.python("from ingest import tasks; tasks.poll(1)")
    assert item.sends == 1
    node.run("sync", "guides")

    [article] = node.articles()
    publish = ["decide", item.id, "publish", "--digest", article["digest"], "--editor", "chief"]
    trap(PUBLISHING)
    node.run(*publish, status=-signal.SIGKILL)
    node.run("sync", "guides")
    assert (item.status, node.python(TALLY)) == ("reserved", "1 0 0")
    node.run(*publish)
    node.run("sync", "guides")
    assert (item.status, item.sends, node.python(TALLY)) == ("used", 2, "1 1 1 arrived")

import base64
import json
import random
import shutil
import stat
import subprocess
import sys
from functools import partial

import pytest
from redis import Redis

from portal.celery import app
from portal.serving import beat
from portal.serving.broker import Spool
from tests.equipment import eventually
from tests.processes import ROOT

WRITER = """
import sys, pathlib
from portal.serving.broker import Spool
for number in range(200):
    Spool(pathlib.Path(sys.argv[1])).put(f"{sys.argv[2]}-{number} ".encode() * 5000)
"""
READER = """
import sys, pathlib, queue
from portal.serving.broker import Spool
spool = Spool(pathlib.Path(sys.argv[1]))
while True:
    try:
        words = spool.take().decode().split()
    except queue.Empty:
        continue
    if words == ["end"]:
        break
    print(words[0] if words == words[:1] * 5000 else "torn")
"""


def test_each_message_reaches_exactly_one_reader_whole(tmp_path):
    def start(code, name=""):
        command = [sys.executable, "-c", code, tmp_path, name]
        return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)

    readers = [start(READER) for _ in range(3)]
    for writer in [start(WRITER, name) for name in "abc"]:
        writer.communicate()
    for _ in readers:
        Spool(tmp_path).put(b"end")
    taken = [line for reader in readers for line in reader.communicate()[0].split()]

    assert sorted(taken) == sorted(f"{name}-{number}" for name in "abc" for number in range(200))
    assert list(tmp_path.iterdir()) == []


def test_a_queue_is_first_in_first_out_and_its_owners_alone(tmp_path):
    spool = Spool(tmp_path / "queue")
    for message in (b"1", b"2", b"3"):
        spool.put(message)
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")} == {0o700, 0o600}
    assert [spool.take() for _ in range(3)] == [b"1", b"2", b"3"]


def test_ticks_do_not_pile_up_while_no_worker_reads_them(settings):
    spool = Spool(settings.PORTAL_DATA_DIR / "queue/celery")
    scheduler = beat.Scheduler(app)
    for _ in range(beat.LONGEST_QUEUE + 5):
        scheduler.apply_entry(scheduler.schedule["tick"])
    assert len(spool.waiting()) == beat.LONGEST_QUEUE
    shutil.rmtree(spool.folder)


def garbage(message):
    """Noise, and a real message with one part after another spoiled."""
    chance = random.Random(0)
    yield from [b"", message[: len(message) // 2], chance.randbytes(100), b"null", b"[]", b"{}"]
    for part, field, value in [
        (None, "body", "!"),
        (None, "body", base64.b64encode(b"7").decode()),
        (None, "content-type", "application/x-python-serialize"),
        (None, "headers", 7),
        ("headers", "task", "no.such.task"),
        ("headers", "task", []),
        ("headers", "expires", "never"),
        ("headers", "timelimit", 7),
        ("properties", "delivery_tag", {}),
    ]:
        spoiled = json.loads(message)
        spoiled["headers"]["expires"] = None
        (spoiled[part] if part else spoiled)[field] = value
        yield json.dumps(spoiled).encode()


@pytest.fixture
def queue(node):
    """The node's queue, as functions that add a message, take one, and count them."""
    if url := node.settings.get("REDIS_URL"):
        with Redis.from_url(url) as redis:
            yield [partial(verb, "celery") for verb in (redis.lpush, redis.rpop, redis.llen)]
    else:
        spool = Spool(node.data / "queue/celery")
        yield spool.put, spool.take, lambda: len(spool.waiting())


def test_garbled_messages_do_not_stop_the_worker(node, queue):
    put, take, waiting = queue
    first_beat = node.serve("--only", "beat")
    eventually(waiting)
    first_beat.stop()
    tick = take()
    server = node.serve("--only", "worker")
    worker = eventually(lambda: server.child("worker"))

    for message in garbage(tick):
        put(message)
    eventually(lambda: not waiting())
    node.python("from ingest.models import Heartbeat; Heartbeat.objects.all().delete()")
    node.serve("--only", "beat")

    alive = "from ingest.monitoring.health import worker_is_alive; print(worker_is_alive())"
    eventually(lambda: node.python(alive) == "True")
    assert server.child("worker") == worker

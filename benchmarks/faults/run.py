"""One run on one back end."""

import tempfile
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path
from random import Random

from benchmarks.faults import failures, stalls
from benchmarks.faults.publisher import Publisher
from benchmarks.table import tell
from ingest.kinds.tokens.sandbox.service import Tokens
from tests.equipment import eventually, own_postgres
from tests.faults.audit import Audit
from tests.faults.ledger import PATIENCE, REDIS_DOWN, SERVICE_DOWN, Ledger
from tests.faults.people import Reader, StoryEditor, TokenEditor, create_editor
from tests.processes import KEY, Node

BETWEEN_FAULTS = 1.4  # Seconds. Faults of different groups overlap.


class Run(ExitStack):
    def __init__(self, *, servers, seed):
        super().__init__()
        self.servers, self.seed = servers, seed
        self.ledger, self.struck = Ledger(), Counter()
        self.over = self.ledger.over

    def random(self, purpose):
        return Random(f"{self.seed} {purpose}")

    def set_up(self):
        ledger, enter = self.ledger, self.enter_context
        folder = Path(enter(tempfile.TemporaryDirectory()))
        self.node = node = Node(folder, PORTAL_SECRET_KEY=KEY)
        stalls.set_clock(node, 0)
        self.publisher = feed = enter(Publisher(ledger, self.random("publisher")))
        tokens = enter(Tokens())
        self.groups = [
            failures.FeedFaults(feed, ledger, self.random("feed")),
            failures.TokenFaults(tokens, ledger, self.random("tokens")),
        ]
        if self.servers:
            postgres, redis = enter(own_postgres(fsync=True)), enter(failures.Redis(folder))
            node.settings |= {"DATABASE_URL": postgres, "REDIS_URL": redis.url}
            self.groups.append(
                failures.ServerFaults(redis, postgres, ledger, self.random("servers"))
            )
        self.callback(self._stop_serving)
        node.follow(feed)
        queues = {"--no-batch": tokens.token, "--batch": tokens.issue()}
        for way, token in queues.items():
            options = ["--url", tokens.url, "--every", 1, way]
            node.run("connect", "tokens", way.strip("-"), *options, input=token)
        create_editor(node)
        server = node.serve()
        self.groups.append(
            failures.ProcessFaults(node, server, feed, ledger, self.random("processes"))
        )
        self.groups[-1].wait_for_the_web()

        def person(role, name, **more):
            return role(server.url, ledger, self.random(name), **more)

        self.readers = [person(Reader, f"reader {number}") for number in range(3)]
        self.stalls = stalls.Stalls(self.groups[-1], person(Reader, "witness"))
        self.groups[-1].faults |= self.stalls.faults
        self.story_editor = person(StoryEditor, "stories", publisher=feed).sign_in()
        self.token_editors = [
            person(TokenEditor, way, service=tokens, token=token).sign_in()
            for way, token in queues.items()
        ]

    def work_through_faults(self, faults):
        """Everyone works until this many faults have struck."""
        random, began = self.random("plan"), time.monotonic()
        plans = {group: [] for group in self.groups}
        for fault in self.stalls.faults:  # So that even a short run meets each.
            plans[self.groups[-1]].append((began, fault))
        for number in range(faults - len(self.stalls.faults)):
            # Fewer for the servers, since little else can be tried while one is down.
            [group] = random.choices(
                self.groups, [min(len(each.faults), 5) for each in self.groups]
            )
            [fault] = random.choices(list(group.faults), list(group.faults.values()))
            plans[group].append((began + number * BETWEEN_FAULTS, fault))
        pauses = dict.fromkeys([self.publisher, self.story_editor, *self.token_editors], 0.4)
        pauses |= dict.fromkeys(self.readers, 0.02)
        with ThreadPoolExecutor(len(plans) + len(pauses)) as pool:
            working = [pool.submit(self._keep_working, *each) for each in pauses.items()]
            striking = [pool.submit(self._strike, plan) for plan in plans.values()]
            try:
                wait(striking, return_when=FIRST_EXCEPTION)
            finally:
                self.over.set()
        for task in working + striking:
            task.result()
        self.seconds = time.monotonic() - began

    def catch_up(self):
        """Yields what the portal has not mended by itself in time."""
        began = time.monotonic()
        waits = {
            "The feed is behind.": lambda: self.publisher.caught_up,
            "An item was never pulled.": lambda: all(e.decide_next() for e in self.token_editors),
            "An answer is owed.": lambda: all(
                i.status != "reserved" for i, _ in self.ledger.answers
            ),
            "An alert is open.": lambda: (
                not self.node.run("status", "--check", status=None).returncode
            ),
        }
        for breach, mended in waits.items():
            try:
                eventually(mended, PATIENCE)
            except AssertionError:
                yield breach
        self.catching_up = time.monotonic() - began

    def audit(self):
        behind = list(self.catch_up())
        audit = Audit(self.node, self.readers[0], self.ledger)
        return {"Everything caught up by itself": behind} | audit.breaches()

    def figures(self):
        ledger = self.ledger
        read = [visit for visit in ledger.visits if visit.by_reader and visit.status]
        shown = [ledger.words[mark] for mark in {m for v in read for m in v.marks if m.isupper()}]
        ended = sum(min(w.ended_at, w.story.stopped_at) < time.monotonic() for w in shown)
        return {
            "Faults": self.struck.total(),
            "Seconds": round(self.seconds),
            "Readers' replies checked": len(read),
            "Pages served while a service was down": ledger.served_during(SERVICE_DOWN),
            "Pages served while Redis was down": ledger.served_during(REDIS_DOWN),
            "Texts that readers saw, and whose approval then ended": ended,
            "Texts never approved": sum(
                w.approved_at > time.monotonic() for w in ledger.words.values()
            ),
            "Stories off the site for a hold alone": sum(
                bool(story.held and story.live) for story in ledger.stories
            ),
            "Feed versions": len(self.publisher.newsroom.journal.entries),
            "Editors' decisions acknowledged": len(ledger.decisions),
            **Counter(f"  to {verdict}" for _, verdict, _ in ledger.decisions),
            "Token items answered": len(ledger.answers),
            "Token items sent more than once": sum(item.sends > 1 for item, _ in ledger.answers),
            "Seconds to catch up afterwards": round(self.catching_up),
        }

    def log(self):
        return "".join(server.log for server in self.node.servers)

    def _keep_working(self, person, pause):
        try:
            while not self.over.wait(pause):
                person.work()
        finally:
            self.over.set()

    def _strike(self, plan):
        for at, fault in plan:
            if self.over.wait(max(0, at - time.monotonic())):
                return
            fault()
            name = f"{type(fault.__self__).__name__}: {fault.__name__.replace('_', ' ')}"
            self.struck[name] += 1
            tell(f"{self.struck.total()}. {name}")

    def _stop_serving(self):
        for server in self.node.servers:
            server.stop()

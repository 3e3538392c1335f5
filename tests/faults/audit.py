"""Holding the portal to the ledger. Each check yields its breaches."""

import sqlite3
import time
from collections import Counter
from contextlib import closing

import psycopg

from tests.faults import history
from tests.faults.ledger import MARK, REDIS_DOWN, SERVICE_DOWN


class Audit:
    def __init__(self, node, reader, ledger, log_key=""):
        self.node, self.reader, self.ledger = node, reader, ledger
        self.log_key = log_key
        self.articles = node.articles()

    def breaches(self):
        checks = {
            "Every story is as its decisions say": self.stories,
            "No unapproved or withdrawn words were served": self.ledger.wrong_words,
            "Every hold took its story off the site": self.holds,
            "Every story that its agency killed shows a notice": self.kills,
            "An old address leads on only while its story is public": self.old_addresses,
            "The webhook got every event, in order": self.deliveries,
            "The signed log only grew, and holds every event": self.signed_log,
            "Withdrawals and alerts came through every stall": lambda: self.ledger.unmet,
            "No acknowledged decision was lost": self.decisions,
            "No answer was lost, and no item abandoned": self.answers,
            "Nothing was stored twice": self.doubles,
            "No request failed while the site was up": self.ledger.unexcused_failures,
            "Readers were served through other outages": self.outages,
            "The record verifies": self.record,
        }
        return {promise: list(check()) for promise, check in checks.items()}

    def stories(self):
        stored = {article["id"]: article for article in self.articles}
        for story in self.ledger.stories:
            if story.id not in stored:
                if not story.retracted:  # A snapshot leaves those out.
                    yield f"{story.id} is missing."
                continue
            due = {story.live.mark} if story.live and story.stopped_at > time.monotonic() else set()
            page = self.reader.ask(stored[story.id]["url"])
            own = {words.mark for words in story.versions}
            if (shown := own & set(MARK.findall(page.text))) != due:
                yield f"{story.id} shows {shown or 'nothing'} instead of {due or 'nothing'}."

    def holds(self):
        stored = {article["id"]: article for article in self.articles}
        held = [story for story in self.ledger.stories if story.held]
        if not any(story.live for story in held):
            yield "No story is off the site for a hold alone, so holds were not put to the test."
        for story in held:
            if story.live:
                status = self.reader.ask(f"/articles/{story.key}/").status_code
                if (state := stored[story.id]["state"], status) != ("held", 404):
                    yield f"{story.id} was held, but is {state} and answers {status}."

    def kills(self):
        if not (killed := [story for story in self.ledger.stories if story.killed]):
            yield "No public story was killed, so kills were not put to the test."
        for story in killed:
            if (status := self.reader.ask(f"/articles/{story.key}/").status_code) != 410:
                yield f"{story.id} was killed, but answers {status}."

    def old_addresses(self):
        for story in self.ledger.stories:
            if story.old_path:
                due = 410 if story.stopped_at < time.monotonic() else 301 if story.live else 404
                if (status := self.reader.ask(story.old_path).status_code) != due:
                    yield f"{story.old_path} answers {status}, not {due}."

    def deliveries(self):
        return history.deliveries(self.ledger.messages, self._events())

    def signed_log(self):
        ask, seen = self.reader.ask, self.ledger.checkpoints
        leaves = history.leaves(ask, history.size_of(seen[-1]))
        yield from history.signed_log(self.log_key, seen, leaves, self._events())
        site, state = self.reader.client.base_url, self.node.folder / "audit.json"
        if (result := self.node.run("audit_site", site, "--state", state, status=None)).returncode:
            yield from (result.stdout + result.stderr).splitlines()

    def decisions(self):
        stored = self._sql(
            "SELECT a.key, d.verdict, d.digest FROM editorial_decision d"
            " JOIN editorial_article a ON a.id = d.article_id WHERE d.editor_id IS NOT NULL"
        )
        for key, verdict, _ in set(self.ledger.decisions) - set(stored):
            yield f"The decision to {verdict} {key} is not stored."

    def answers(self):
        for item, status in self.ledger.answers:
            if item.status != status:
                yield f"The service has {item.id} as {item.status}, not {status}."

    def doubles(self):
        known = Counter(story.id for story in self.ledger.stories)
        for id in Counter(article["id"] for article in self.articles) - known:
            yield f"{id} is one article too many."

    def outages(self):
        for of in {outage.of for outage in self.ledger.outages} & {REDIS_DOWN, SERVICE_DOWN}:
            seconds = sum(each.ended - each.began for each in self.ledger.outages if each.of == of)
            if seconds > 10 and not self.ledger.served_during(of):
                yield f"No reader got a page while {of} was down."

    def record(self):
        if (result := self.node.run("verify", status=None)).returncode:
            yield from (result.stdout + result.stderr).splitlines()
        if "DATABASE_URL" not in self.node.settings:
            yield from (line for (line,) in self._sql("PRAGMA integrity_check") if line != "ok")

    def _events(self):
        rows = self._sql(
            "SELECT e.number, a.key, e.kind, e.digest FROM editorial_publicationevent e"
            " JOIN editorial_article a ON a.id = e.publication_id ORDER BY 1"
        )
        return [dict(zip(("number", "key", "event", "digest"), row, strict=True)) for row in rows]

    def _sql(self, query):
        return sql(self.node, query)


def sql(node, query):
    url = node.settings.get("DATABASE_URL")
    opened = psycopg.connect(url) if url else sqlite3.connect(node.data / "portal.sqlite3", 60)
    with closing(opened) as database:
        return database.execute(query).fetchall()

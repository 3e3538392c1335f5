"""A site import that is killed halfway, and run again."""

import subprocess
import time
from contextlib import suppress
from itertools import count

import psycopg

from tests.equipment import eventually
from tests.faults.audit import sql
from tests.faults.ledger import PATIENCE
from tests.ingest.imports import exports

POSTS = 130  # More than it stores at a time.
FILLER = "<p>The tide turned, and the <em>last</em> boats came home.</p>" * 20
NOT_PUBLIC = [{"status": "draft"}, {"status": "private"}, {"post_password": "secret"}]


class ImportFaults:
    def __init__(self, node, editor, ledger, random):
        self.node, self.editor, self.ledger, self.random = node, editor, ledger, random
        self.faults = {self.kill_an_import: 1}
        self.ids = count(1)

    def kill_an_import(self):
        """An editor withdraws one of its stories before the next run, which must leave that so."""
        while True:  # One that ends before the signal lands is no fault.
            export, stories = self._export()
            arguments = ["import_site", export, "--editor", "editor"]
            struck = self._kill_once_begun(arguments, first := stories[0])
            if struck:
                self.editor.stop(first, "withdraw")
            self.ledger.expect(
                lambda arguments=arguments: not self.node.run(*arguments, status=None).returncode,
                "A killed import could not be finished.",
            )
            self.ledger.tally["Posts imported"] += POSTS
            if struck:
                return

    def _export(self):
        """Its first post is public."""
        stories, items = [], []
        for place in range(POSTS):
            words = self.ledger.new_words(story := self.ledger.new_story())
            story.id, fields = str(next(self.ids)), {}
            story.old_path = f"/2013/01/05/story-{story.id}/"
            if place and self.random.random() < 0.3:
                fields = self.random.choice(NOT_PUBLIC)
            else:
                story.live, words.approved_at = words, time.monotonic()
            text = f"<p>{words.text}</p>{FILLER}"
            items.append(exports.item(story.id, text, title=words.title, **fields))
            stories.append(story)
        (path := self.node.folder / "export.xml").write_bytes(exports.wordpress(*items))
        return path, stories

    def _kill_once_begun(self, arguments, first):
        command = [*self.node.program, *arguments]
        silent = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        query = f"SELECT key FROM editorial_article WHERE upstream_id = '{first.id}'"
        with subprocess.Popen(
            command, cwd=self.node.folder, env=self.node.environment, **silent
        ) as process:
            try:
                eventually(lambda: process.poll() is not None or peek(self.node, query), PATIENCE)
            finally:
                process.kill()
        if process.returncode >= 0:
            return False
        [(first.key,)] = eventually(lambda: peek(self.node, query), PATIENCE)
        return True


def peek(node, query):
    """Nothing while PostgreSQL is down."""
    with suppress(psycopg.OperationalError):
        return sql(node, query)
    return []

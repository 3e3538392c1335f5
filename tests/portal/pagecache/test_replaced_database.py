"""An older copy of the database, put in place under a running server."""

import shutil
import sqlite3
from contextlib import closing

import pytest

PUBLISH = """
from django.contrib.auth.models import User
from tests.newsroom import published
published(User.objects.get(), {!r})
"""


def copy_into(source, target):
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def restore(node, older):
    copy_into(older / "portal.sqlite3", node.data / "portal.sqlite3")


def swap(node, older):
    node.data.rename(node.folder / "set-aside")
    older.rename(node.data)


@pytest.mark.parametrize("put_back", [restore, swap])
def test_a_withdrawal_in_an_older_copy_reaches_readers(new_node, put_back):
    node = new_node(PORTAL_WEB_PROCESSES="1")
    node.run("createsuperuser", "--noinput", "--username", "chief", "--email", "c@example.org")
    node.python(PUBLISH.format("Harbour reopens"))
    [story] = node.articles()
    site = node.serve("--only", "web")
    older = shutil.copytree(
        node.data,
        node.folder / "older",
        ignore=shutil.ignore_patterns("*.sqlite3*"),
    )
    copy_into(node.data / "portal.sqlite3", older / "portal.sqlite3")
    node.python(PUBLISH.format("Ferry returns"))
    assert site.get(story["url"]).status_code == 200
    assert "Ferry returns" in site.get("/").text

    put_back(node, older)  # Its next event takes the number that the ferry's had.
    decision = ["--digest", story["digest"], "--editor", "chief", "--note", "Wrong."]
    node.run("decide", story["id"], "withdraw", *decision)
    assert site.get(story["url"]).status_code == 410
    assert "Harbour" not in site.get("/").text
    assert "Ferry" not in site.get("/").text

import json
from io import StringIO

import pytest
from django.core.management import call_command

from editorial.roles import OPERATOR
from ingest.kinds.wire.sandbox import Agency
from ingest.schedule import polling
from ingest.setup.connections import connect


class Wire:
    """A connection, driven as its users drive it."""

    def __init__(self, url, name="agency", secret=""):
        self.connection = connect(kind="wire", name=name, url=url, secret=secret, by=OPERATOR)

    def sync(self):
        result = polling.run(self.connection)
        assert result.caught_up, result.summary
        return result.summary

    def lines(self):
        call_command("articles", "--json", stdout=(out := StringIO()))
        lines = map(json.loads, out.getvalue().splitlines())
        return {line["id"]: line for line in lines if line["source"] == self.connection.name}

    def decide(self, id, verb, *more):
        line = self.lines()[id]
        arguments = "--digest", line["digest"], "--editor", "editor", *more
        call_command("decide", id, verb, *arguments, stdout=StringIO())
        return self.lines()[id]


@pytest.fixture
def agency():
    with Agency() as service:
        yield service


@pytest.fixture
def wire(agency, editor):
    return Wire(f"{agency.url}/items")


@pytest.fixture
def folder(tmp_path, editor):
    (path := tmp_path / "drop box").mkdir()
    wire = Wire(path.as_uri())
    wire.path = path
    return wire


@pytest.fixture
def live(agency, wire):
    """The address of a published item, whose id is `a`."""
    agency.write("a", "Ferry returns", "The first words.", copyrightHolder="Coastal")
    wire.sync()
    return wire.decide("a", "publish")["url"]

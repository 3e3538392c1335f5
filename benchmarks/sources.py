"""Time the sources pages, through Django's whole stack and real HTTP to the sandbox.

    python -m benchmarks.sources --sources 2000

DATABASE_URL may name an empty PostgreSQL database.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

import django

from benchmarks.desk import ROUNDS, report
from ingest.kinds.sources.sandbox.service import Sources
from tests.processes import Node

LIST = "/dashboard/sources/"
NAMED = "?feed=whats-on"


def measure(service, total):
    from django.contrib.auth.models import User
    from django.test import Client

    from ingest.kinds.sources.models import Source
    from tests.ingest.kinds.sources.fixtures import connect

    connect(service)
    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("benchmark"))
    in_place = {"headers": {"HX-Request": "true"}}
    key = next(iter(service.feed().sources))
    lines = "\n".join(f"https://new{number}.example/events" for number in range(5000))

    def first_visit():
        Source.objects.all().delete()
        return client.get(LIST)

    print(f"| At {total:,} sources | Median ms | Of which processor time |\n|---|--:|--:|")
    for name, request in {
        "The list, with no copy yet": first_visit,
        "The list, asking the service again": partial(client.get, LIST),
        "Search": partial(client.get, f"{LIST}?q=venue19", **in_place),
        "Last page": partial(client.get, f"{LIST}?page={total}", **in_place),
        "Checking an address": partial(client.get, f"{LIST}check/?address=venue7.example"),
        "Disabling one": partial(
            client.post, f"{LIST}change/{NAMED}", {"change": f"disable {key}"}, **in_place
        ),
        "CSV export": partial(client.get, f"{LIST}export.csv"),
        "Preview of 5,000 rows": partial(client.post, f"{LIST}import/{NAMED}", {"lines": lines}),
        "The dashboard": partial(client.get, "/dashboard/"),
    }.items():
        report(name, [request] * ROUNDS)
    assert Source.objects.count() == total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sources", type=int, default=2000)
    total = parser.parse_args().sources
    with tempfile.TemporaryDirectory() as folder, Sources() as service:
        for number in range(total):
            service.put(service.feed(), "site", {"domain": f"www.venue{number}.example"})
        node = Node(Path(folder), DATABASE_URL=os.environ.get("DATABASE_URL", ""))
        node.run("migrate")
        os.environ.update(node.settings, DJANGO_SETTINGS_MODULE="portal.settings")
        os.environ["PORTAL_ENV_FILE"] = ""
        django.setup()
        measure(service, total)


if __name__ == "__main__":
    main()

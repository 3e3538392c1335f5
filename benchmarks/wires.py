"""Many wires: how long a ContentFeed's retraction takes while they load, then the desk's pages.

    python -m benchmarks.wires --wires 200 --items 100000

DATABASE_URL may name an empty PostgreSQL database.
"""

import argparse
import json
import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import django

from benchmarks.desk import ROUNDS, report
from benchmarks.stalls import RetractionTimer
from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.kinds.wire.sandbox import STORIES, Agency
from tests.processes import Node

PAGES = [
    "/desk/",
    "/desk/wire/",
    "/desk/wire/?source=wire-0",
    "/desk/wire/?q=the",
    "/desk/wire/?q=oyster+season",
    "/desk/wire/?q=the&source=wire-0",
    "/desk/wire/?q=dispatch7",
    "/desk/wire/?q=absent",
    "/desk/wire/?before=100",
    "/dashboard/",
]


def items(count):
    for number in range(count):
        headline, _, *text = STORIES[number % len(STORIES)]
        body = "".join(f"<p>{paragraph}</p>" for paragraph in [*text * 5, f"Dispatch{number}"])
        yield {"uri": f"urn:example:{number}", "headline": headline, "body_html": body}


def measure(node, agency, options):
    with FeedService() as feed:
        timer = RetractionTimer(node, feed)
        os.environ.update(node.settings, DJANGO_SETTINGS_MODULE="portal.settings")
        os.environ["PORTAL_ENV_FILE"] = ""
        django.setup()
        from django.contrib.auth.models import User
        from django.test import Client

        from editorial.roles import OPERATOR
        from ingest.kinds.wire.models import Item
        from ingest.setup.connections import connect

        print("| While | Retractions | Median | Slowest |\n|---|---|---|---|")
        timer.report("There is no wire", 5)
        began = time.monotonic()
        for number in range(options.wires):
            connect(kind="wire", name=f"wire-{number}", url=agency.url, secret="", by=OPERATOR)
        timer.report(f"{options.wires} wires load at once", 20)
        while Item.objects.count() < options.items // options.wires * options.wires:
            time.sleep(1)
        loading = time.monotonic() - began
        timer.report("They are polled each minute", 20)
        print(f"\nLoading took {loading:.0f} s.\n")
        timer.server.stop()

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.create_superuser("benchmark"))
    print(f"| At {Item.objects.count():,} items | Median ms | Of which in this process |")
    print("|---|--:|--:|")
    for path in [*PAGES, f"/desk/wire/{Item.objects.last().key}/"]:
        report(path, [lambda path=path: client.get(path)] * ROUNDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wires", type=int, default=200)
    parser.add_argument("--items", type=int, default=100_000)
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        database = os.environ.get("DATABASE_URL", "")
        node = Node(folder, DATABASE_URL=database, PORTAL_WEB_PROCESSES="1")
        stack.callback(node.close)
        agency = stack.enter_context(Agency())
        agency.document = json.dumps(list(items(options.items // options.wires))).encode()
        measure(node, agency, options)


if __name__ == "__main__":
    main()

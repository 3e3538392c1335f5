"""A seeded corpus of match reports, loaded through the sandbox feed and the real `sync`.

    python -m benchmarks.corpus --articles 10000

loads it into the portal that PORTAL_DATA_DIR and DATABASE_URL name.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ingest.kinds.contentfeed.sandbox.service import FeedService
from ingest.kinds.contentfeed.sandbox.tennis.reports import write_up
from tests.processes import Node

COMMON_WORD = "officiated"  # In nine reports out of ten.
SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprstvz", "aeiou")]
BETWEEN_REPORTS = timedelta(minutes=10)


def umpire(number):
    """A name that only this report holds."""
    return "".join(SYLLABLES[number // 70**place % 70] for place in range(3)).title() + "nen"


def feed(articles, *, seed=0, **options):
    """A sandbox feed, not yet started, that holds this many public reports."""
    service = FeedService(seed=seed, **options)
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    for number in range(articles):
        match = next(service.newsroom.matches)
        verb = COMMON_WORD if number % 10 else "presided"
        body = f"{write_up(match).body_text}\n\n{umpire(number)} {verb} from the chair."
        at = today - (articles - number) * BETWEEN_REPORTS
        service.newsroom.publish(match, at=at, body_text=body)
    return service


class Report(NamedTuple):
    slug: str
    title: str
    summary: str
    paragraphs: list[str]
    topics: list[str]  # The competition, then the players.
    date: str  # In UTC, as SQL writes it.


def reports(articles):
    """What `feed` holds, for a peer to load."""
    journal = feed(articles).newsroom.journal
    for number, id in enumerate(journal.ids):
        item = json.loads(journal.heads[id].encoded(""))
        named = item["entity_refs"]
        yield Report(
            slug=f"report-{number}",
            title=item["title"],
            summary=item["summary"],
            paragraphs=[*item["body_text"].split("\n\n"), item["rights"]["attribution_text"]],
            topics=[each["name"] for each in [named["competition"], *named["athletes"]]],
            date=f"{datetime.fromisoformat(item['published_at']):%Y-%m-%d %H:%M:%S}",
        )


def connect(node, service, name="corpus", *, every=86_400):
    names = ["--organization", service.organization, "--feed", service.feed]
    options = ["--url", service.url, "--every", every, *names]
    node.run("connect", "contentfeed", name, *options, input=service.key)


def load(node, service):
    """Import a running feed into a new portal. Returns the seconds that `sync` took."""
    node.run("migrate")
    connect(node, service)
    began = time.perf_counter()
    # Not `node.run`, whose patience a large corpus would outlast.
    subprocess.run([*node.program, "sync", "corpus"], env=node.environment, check=True)
    return time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=10_000)
    articles = parser.parse_args().articles
    settings = {name: os.environ[name] for name in os.environ if name.startswith("PORTAL_")}
    settings["PORTAL_DATA_DIR"] = str(Path(settings.get("PORTAL_DATA_DIR", "data")).resolve())
    settings["DATABASE_URL"] = os.environ.get("DATABASE_URL", "")
    with tempfile.TemporaryDirectory() as folder, feed(articles) as service:
        seconds = load(Node(Path(folder), **settings), service)
    print(f"Imported {articles:,} articles in {seconds:.1f} s: {articles / seconds:,.0f} a second.")


if __name__ == "__main__":
    main()

"""Time a content token's batches: pulling and storing them, then confirming them.

    python -m benchmarks.tokens --batches 10

DATABASE_URL may name an empty PostgreSQL database. The sandbox shares the process.
"""

import argparse
import os
import random
import statistics
import tempfile
import time

import django

from ingest.kinds.tokens.sandbox.demo import FICTION, GUIDES, OFFERS
from ingest.kinds.tokens.sandbox.guides import Guide, GuideSection
from ingest.kinds.tokens.sandbox.service import BATCH_LIMIT, Tokens
from tests.processes import KEY

PARAGRAPH_WORDS = 100


def guide(chance, words):
    """The demo's words in a new order, so that no two items are alike."""
    vocabulary = " ".join(" ".join(parts) for parts in GUIDES).split()

    def prose(length):
        return " ".join(chance.choices(vocabulary, k=length))

    sections = [
        GuideSection(prose(4), prose(PARAGRAPH_WORDS)) for _ in range(words // PARAGRAPH_WORDS)
    ]
    return Guide(prose(8), prose(25), sections, FICTION, OFFERS["Kit"])


def measure(service, batches, words):
    """The seconds that each batch took to pull, and to confirm."""
    from django.contrib.auth.models import User
    from django.core.management import call_command

    from editorial.decisions import verbs
    from editorial.models import Article
    from tests.ingest.kinds.tokens.fixtures import connect, sync
    from tests.newsroom import decide

    def timed_pass():
        began = time.perf_counter()
        result = sync(token)
        assert result.caught_up, result.summary
        return time.perf_counter() - began

    call_command("migrate", verbosity=0)
    editor, token = User.objects.create_superuser("editor"), connect(service, batch=True)
    chance = random.Random(0)
    timed_pass()  # The first one loads the HTTP client.
    for _ in range(batches):
        items = [service.offer(guide(chance, words)) for _ in range(BATCH_LIMIT)]
        pulling = timed_pass()
        for article in Article.objects.filter(state="review"):
            decide(verbs.publish, article, editor)
        confirming = timed_pass()
        assert all((item.status, item.sends) == ("used", 1) for item in items)
        yield pulling, confirming


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=10)
    parser.add_argument("--words", type=int, default=1200, help="in each item")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Tokens() as service:
        os.environ.update(
            DJANGO_SETTINGS_MODULE="portal.settings", PORTAL_DATA_DIR=folder, PORTAL_ENV_FILE=""
        )
        os.environ["PORTAL_SECRET_KEY"] = KEY
        django.setup()
        rounds = list(measure(service, options.batches, options.words))
    print(f"| {BATCH_LIMIT} items of {options.words:,} words | Median | Slowest |\n|---|---|---|")
    for step, seconds in zip(("Pull and store", "Confirm"), zip(*rounds, strict=True), strict=True):
        print(f"| {step} | {statistics.median(seconds):.2f} s | {max(seconds):.2f} s |")


if __name__ == "__main__":
    main()

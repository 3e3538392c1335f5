"""Time the desk's pages and the admin's, through Django's whole stack but for the socket.

    python -m benchmarks.desk --articles 1000
    python -m benchmarks.desk --articles 100000

DATABASE_URL may name an empty PostgreSQL database. `--data` takes a copy of a portal's folder that
`benchmarks.corpus` has filled already, and adds a few hundred decisions to it.
"""

import argparse
import os
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

import django
from django.apps import apps

from benchmarks import corpus
from tests.processes import Node

ROUNDS = 9
STORY_WORDS = 20_000
HELD = 200


def long_story(editor):
    """A story, then one word changed, one word in twenty changed, and other words altogether."""
    from tests.newsroom import published, write

    chance = random.Random(0)
    vocabulary = [corpus.umpire(number).lower()[:6] for number in range(5000)]
    weights = [1 / rank for rank in range(1, 5001)]  # As words are spread in real prose.

    def body(words):
        return "".join(
            f"<p>{' '.join(words[at : at + 50])}.</p>" for at in range(0, len(words), 50)
        )

    first, other = (chance.choices(vocabulary, weights, k=STORY_WORDS) for _ in range(2))
    article = published(editor, "A long read", body=body(first))
    for words in (
        [*first[:9000], "changed", *first[9001:]],
        other,
        [word if chance.random() > 0.05 else "changed" for word in first],
    ):
        write("A long read", article=article, body=body(words))
    return f"/desk/articles/{article.key}/"


def pages(editor, total):
    from editorial.decisions import verbs
    from editorial.models import Article
    from tests.newsroom import decide, write

    for article in Article.objects.filter(state="public").order_by("?")[:HELD]:
        decide(verbs.hold, article, editor, note="Checking the score.")
    for number in range(60):
        write(f"Story {number}", author=editor)
    report = Article.objects.filter(state="public").first()
    story, rare, common = long_story(editor), corpus.umpire(7), corpus.COMMON_WORD
    yield "Opening tab", "/desk/"
    yield "Public tab", "/desk/?tab=public"
    yield "Public tab, last page", f"/desk/?tab=public&page={total}"
    yield "All, last page", f"/desk/?tab=all&page={total}"
    yield "Search, a rare word", f"/desk/?tab=public&q={rare}"
    yield "Search, a word in 9 of 10", f"/desk/?tab=public&q={common}"
    yield "Search, that word in a small tab", f"/desk/?tab=held&q={common}"
    yield "Search, an id", f"/desk/?tab=all&q={report.upstream_id}"
    yield "Filter, a rare source", "/desk/?tab=public&source=(own)"
    yield "Filter, days with nothing", "/desk/?tab=all&to=2001-01-01"
    yield "Review page", f"/desk/articles/{report.key}/"
    yield "Confirmation page", f"/desk/articles/{report.key}/hold/?digest={report.latest.digest}"
    yield "20,000 words: preview", f"{story}manuscripts/1/preview/"
    yield "20,000 words: one changed", f"{story}compare/?old=1&new=2"
    yield "20,000 words: all changed", f"{story}compare/?old=1&new=3"
    yield "20,000 words: review, 1,000 changed", story
    yield "Audit log", "/desk/audit/"
    yield "Audit log, a rare word", f"/desk/audit/?q={rare}"
    yield "Audit log, a common word", f"/desk/audit/?q={common}"
    for model, narrowed in (
        ("article", "state__exact=public"),
        ("manuscript", "article__state__exact=public"),
        ("decision", "verdict__exact=hold"),
        ("auditentry", "decision__isempty=1"),
    ):
        last = apps.get_model("editorial", model).objects.count() // 50
        for name, query in (
            ("list", ""),
            ("last page", f"p={last}"),
            ("filter", narrowed),
            ("rare word", f"q={rare}"),
            ("common word", f"q={common}"),
        ):
            yield f"Admin, {model}: {name}", f"/admin/editorial/{model}/?{query}"


def report(name, requests):
    """The first request warms the caches. Processor time shows through a busy machine's noise."""
    timings = []
    for request in requests:
        began = time.perf_counter(), time.process_time()
        response = request()
        timings.append((time.perf_counter() - began[0], time.process_time() - began[1]))
        assert response.status_code in (200, 302), (name, response.status_code)
    wall, processor = (statistics.median(each) * 1000 for each in zip(*timings[1:], strict=True))
    print(f"| {name} | {wall:.0f} | {processor:.0f} |", flush=True)


def measure(only):
    from django.contrib.auth.models import User
    from django.test import Client

    from editorial.models import Article

    editor = User.objects.create_superuser(f"benchmark-{time.time_ns()}")
    client = Client(headers={"host": "localhost"})
    client.force_login(editor)
    total = Article.objects.count()
    print(f"| At {total:,} articles | Median ms | Of which in this process |\n|---|--:|--:|")
    for name, path in pages(editor, total):
        if only in name:
            assert client.get(path).status_code == 200, name
            report(name, [lambda path=path: client.get(path)] * ROUNDS)

    def hold_fifty():
        rows = re.findall(r'name="article" value="([^"]+)"', client.get("/desk/?tab=public").text)
        typed = {"verb": "hold", "confirmed": "", "article": rows}
        return lambda: client.post("/desk/bulk/", typed)

    if only in (name := "Holding 50 articles"):
        report(name, (hold_fifty() for _ in range(4)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=1000)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", default="", help="Time only the rows whose names hold this.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        node = Node(Path(folder), DATABASE_URL=os.environ.get("DATABASE_URL", ""))
        if options.data:
            node.settings["PORTAL_DATA_DIR"] = str(options.data.resolve())
        else:
            with corpus.feed(options.articles) as service:
                corpus.load(node, service)
        os.environ.update(node.settings, DJANGO_SETTINGS_MODULE="portal.settings")
        os.environ["PORTAL_ENV_FILE"] = ""
        django.setup()
        measure(options.only)


if __name__ == "__main__":
    main()

"""Import a large WordPress or Ghost export, while a reader is served and an editor withdraws.

    python -m benchmarks.site_import --posts 50000 --system wordpress

DATABASE_URL may name an empty PostgreSQL database.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import django
import httpx
import psutil

from tests.ingest.imports import exports
from tests.processes import Node

SYLLABLES = ["har", "bour", "fer", "ry", "coun", "cil", "mar", "ket", "road", "vote", "the", "of"]
FIRST_DAY = datetime(2005, 1, 1, tzinfo=UTC)
WITHDRAWALS = 300


def posts(total):
    """About 450 words each, with a heading, emphasis, a picture and two links, and 4 tags."""
    chance = random.Random(1)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(1, 3))) for _ in range(5000)]

    def text(length):
        return " ".join(chance.choices(words, k=length)).capitalize()

    for id in range(1, total + 1):
        paragraphs = [f"{text(25)}, {text(12)}. {text(18)}." for _ in range(8)]
        other = f"{exports.SITE}/story-{chance.randint(1, total)}/"
        paragraphs[1] += f' <a href="{other}">{text(3)}</a>'
        paragraphs[3] += f" <strong>{text(2)}</strong> and <em>{text(2)}</em>."
        paragraphs[5] += f' <a href="https://elsewhere.example/{id}">{text(3)}</a>'
        picture = f'<img src="{exports.UPLOADS}/2013/01/{id}.jpg" alt="{text(4)}">'
        blocks = [f"<p>{paragraph}</p>" for paragraph in paragraphs]
        blocks[2:2] = [f"<figure>{picture}</figure>", f"<h2>{text(4)}</h2>"]
        date = f"{FIRST_DAY + timedelta(hours=3 * id):%Y-%m-%d %H:%M:%S}"
        yield id, text(8), blocks, date, chance.sample(range(5000), 4)


def write_wordpress(file, total):
    file.write(exports.HEAD)
    for id, title, blocks, date, tags in posts(total):
        if id % 2:
            blocks = [block.removeprefix("<p>").removesuffix("</p>") for block in blocks]
        else:
            blocks = [f"<!-- wp:paragraph -->\n{block}\n<!-- /wp:paragraph -->" for block in blocks]
        terms = [("category", f"section-{id % 12}", f"Section {id % 12}")]
        terms += [("post_tag", f"tag-{tag}", f"Tag {tag}") for tag in tags]
        fields = {"title": title, "post_date_gmt": date, "link": f"{exports.SITE}/story-{id}/"}
        file.write(exports.item(id, "\n\n".join(blocks), terms=terms, **fields))
    file.write(exports.TAIL)


def write_ghost(file, total):
    file.write('{"db": [{"data": {"posts": [')
    links = []
    for id, title, blocks, date, tags in posts(total):
        html = "".join(blocks).replace(exports.SITE, "__GHOST_URL__")
        post = exports.ghost_post(id, html, title=title, published_at=date, lexical=html)
        file.write("," * (id > 1) + json.dumps(post))
        links += [{"post_id": str(id), "tag_id": str(tag)} for tag in tags]
    tags = [{"id": str(tag), "name": f"Tag {tag}", "slug": f"tag-{tag}"} for tag in range(5000)]
    file.write(f'], "posts_tags": {json.dumps(links)}, "tags": {json.dumps(tags)}}}}}]}}')


def timed(action, finished, pause):
    """Start doing it again and again. Returns the list that its times go to."""
    waits = []

    def repeat():
        while not finished.wait(pause):
            began = time.perf_counter()
            action()
            waits.append(1000 * (time.perf_counter() - began))

    threading.Thread(target=repeat, daemon=True).start()
    return waits


def resident(pid):
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [process, *process.children()])
    return 0


def measure(node, export, total):
    from django.contrib.auth.models import User

    from editorial.decisions import verbs
    from editorial.models import Publication
    from tests.newsroom import decide, published

    editor = User.objects.create_superuser("benchmark")
    stories = [published(editor, f"Own story {number}") for number in range(WITHDRAWALS)]
    server, finished = node.serve(), threading.Event()
    with httpx.Client(base_url=server.url, timeout=60, trust_env=False) as reader:
        reads = timed(lambda: reader.get("/").raise_for_status(), finished, 0.2)
        withdrawals = timed(
            lambda: decide(verbs.withdraw, stories.pop(), editor, note="Wrong."), finished, 2
        )
        command = [*node.program, "import_site", export, "--editor", editor.username]
        began = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=node.folder, env=node.environment, stdout=subprocess.DEVNULL
        )
        sizes = []
        timed(lambda: sizes.append(resident(process.pid)), finished, 0.5)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        used, status = psutil.Process(process.pid).cpu_times(), process.wait()
        seconds = time.perf_counter() - began
        finished.set()
    assert status == 0
    assert Publication.objects.public().filter(article__origin="import").count() == total
    print(f"{total:,} posts, {export.stat().st_size / 1e6:,.0f} MB; load {os.getloadavg()[0]:.1f}")
    first, second = used.user + used.system, used.children_user + used.children_system
    print(f"Import: {seconds:.0f} s; processor time {first:.0f} s, and {second:.0f} s beside it")
    print(f"Memory: {max(sizes) / 2**20:.0f} MB at most, in all its processes")
    for name, waits in ("Front page", reads), ("Withdrawal", withdrawals):
        print(f"{name}: {statistics.median(waits):.0f} ms, and {max(waits):.0f} ms at worst")


def main():
    writers = {"wordpress": write_wordpress, "ghost": write_ghost}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=50_000)
    parser.add_argument("--system", choices=writers, default="wordpress")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder) / "export"
        with export.open("w") as file:
            writers[options.system](file, options.posts)
        node = Node(Path(folder), DATABASE_URL=os.environ.get("DATABASE_URL", ""))
        node.run("migrate")
        os.environ.update(node.settings, DJANGO_SETTINGS_MODULE="portal.settings")
        os.environ["PORTAL_ENV_FILE"] = ""
        django.setup()
        try:
            measure(node, export, options.posts)
        finally:
            node.close()


if __name__ == "__main__":
    main()

"""The slowest staff pages and actions on the larger archive, by their own benchmarks."""

import re
import subprocess
import uuid

LIMIT = 100
SOURCES = 2000
TIMING = re.compile(r"^\| (.+) \| (\d+) \| \d+ \|$", re.MULTILINE)
NAMED = 3


def measure(sites):
    portals = sites.large_portals
    sites.stop_servers()
    for portal in portals:
        took = {}
        for part in PARTS:
            took |= _timings(portal.node, part)
        slowest = sorted(took, key=took.get, reverse=True)
        over = [name for name in slowest if took[name] > LIMIT]
        work = f"Every staff page and action at {len(portal.articles):,} articles"
        figure = f"{len(over)} of {len(took)} are over; the slowest takes {took[slowest[0]]:,} ms"
        sites.table.verdict(work, f"{LIMIT} ms", portal.name, figure, met=not over)
        named = "; ".join(f"{name} {took[name]:,}" for name in slowest[: len(over) + NAMED])
        sites.table.note(f"The slowest staff pages on {portal.name}, in ms: {named}.")


def _timings(node, part):
    code = f"from {__name__} import run_part; run_part({part!r})"
    command = [*node.program, "shell", "--no-imports", "--command", code]
    printed = subprocess.check_output(command, env=node.environment, text=True)
    found = TIMING.findall(printed)
    assert found, printed
    return {f"{name} (`{part}`)": int(milliseconds) for name, milliseconds in found}


def run_part(part):
    """Inside the portal."""
    from django.contrib.auth.models import User

    User.objects.filter(username="benchmark").update(username=uuid.uuid4().hex)
    PARTS[part](User.objects.create_superuser(uuid.uuid4().hex))


def _desk(editor):
    from benchmarks import desk

    desk.measure("")


def _teamwork(editor):
    from benchmarks import teamwork

    teamwork.time_pages(editor)


def _pictures(editor):
    from django.test import Client

    from benchmarks import pictures

    client = Client(headers={"host": "localhost"})
    client.force_login(editor)
    pictures.writing(client)
    pictures.browsing(client)


def _sources(editor):
    from benchmarks import sources

    with sources.Sources() as service:
        for number in range(SOURCES):
            service.put(service.feed(), "site", {"domain": f"www.venue{number}.example"})
        sources.measure(service, SOURCES)


def _topics(editor):
    from benchmarks import topics

    topics.measure()


PARTS = {
    "desk": _desk,
    "teamwork": _teamwork,
    "pictures": _pictures,
    "sources": _sources,
    "topics": _topics,
}

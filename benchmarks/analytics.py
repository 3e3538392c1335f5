"""How soon the analytics overview is complete, and what a hanging SPECTRA costs readers.

python -m benchmarks.analytics [--rounds N]
"""

import argparse
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import httpx

from ingest.kinds.spectra.sandbox.service import Spectra
from tests.portal.dashboard.analytics.editors import editors_of
from tests.processes import Node

OVERVIEW = "/dashboard/analytics/"
LATENCY = 0.2
EDITORS = 20
FORGET = """
from ingest.models import RateLimit
from ingest.kinds.spectra.models import CachedReply
CachedReply.objects.all().delete()
RateLimit.objects.all().delete()
"""


def timed(client: httpx.Client, url: str, *words: str) -> float:
    started = time.perf_counter()
    page = client.get(url).raise_for_status()
    elapsed = time.perf_counter() - started
    if missing := [word for word in words if word not in page.text]:
        sys.exit(f"{url} came without {missing}.")
    return elapsed * 1000


def report(name: str, times: list[float], target: float | None = None) -> bool:
    median, slow = statistics.median(times), sorted(times)[int(len(times) * 0.95)]
    met = target is None or median < target
    verdict = "" if target is None else f"{'under' if met else 'NOT under'} {target:.1f} ms"
    print(f"{name:<42} median {median:6.1f} ms   p95 {slow:6.1f} ms   {verdict}")
    return met


def read(reader: httpx.Client, url: str, seconds: float) -> list[float]:
    """A search for new words each time, so that no cache can answer without a web thread."""
    times, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        times.append(timed(reader, f"{url}/search/?q=word{time.monotonic_ns()}"))
        time.sleep(0.01)
    return times


def read_beside(editors: list[httpx.Client], reader: httpx.Client, url: str) -> list[float]:
    done, searches = threading.Event(), count()

    def browse(editor: httpx.Client) -> None:
        while not done.wait(3):
            timed(editor, f"{url}{OVERVIEW}?q={next(searches)}")

    with ThreadPoolExecutor(len(editors)) as pool:
        browsing = [pool.submit(browse, editor) for editor in editors]
        try:
            time.sleep(3)
            times = read(reader, url, 10)
        finally:
            done.set()
    for editor in browsing:
        editor.result()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder, Spectra(latency=LATENCY) as service:
        service.per_minute = 10_000  # Each round empties the portal's allowance too.
        node = Node(Path(folder))
        try:
            url = node.serve("--only", "web").url
            editors = editors_of(node, service, EDITORS)
            for editor in editors:  # Each process loads its code and templates.
                timed(editor, url + OVERVIEW)
            complete = ("Evidence by day", "Actively collected", "[SAMPLE] Cup final", " items</a>")
            cold, warm = [], []
            for _ in range(rounds):
                node.python(FORGET)
                cold.append(timed(editors[0], url + OVERVIEW, *complete))
                warm += [timed(editors[0], url + OVERVIEW, *complete) for _ in range(10)]
            met = [report("Overview, cold", cold, 400), report("Overview, warm", warm, 50)]

            with httpx.Client(trust_env=False) as reader:
                calm = read(reader, url, 5)
                report("A reader's search", calm)
                node.python(FORGET)
                service.hang(times=10_000)
                during = read_beside(editors, reader, url)
                name = f"The same, {EDITORS} editors and SPECTRA hanging"
                met.append(report(name, during, 2 * statistics.median(calm)))
        finally:
            node.close()
    sys.exit(not all(met))


if __name__ == "__main__":
    main()

"""The demo's SPECTRA: 40 days of invented coverage."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ingest.kinds.spectra.sandbox.service import Spectra
from ingest.sandbox.demo import Demo


@contextmanager
def running(announce: Callable[[str], None], port: int = 0) -> Iterator[Demo]:
    with Spectra().start(port) as service:
        yield Demo(kind="spectra", name="spectra", url=service.base_url, secret=service.token)

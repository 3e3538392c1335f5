import httpx
import pytest

from editorial.roles import OPERATOR
from ingest.kinds.spectra import cache
from ingest.kinds.spectra.sandbox.service import Spectra
from ingest.setup.connections import connect
from tests.equipment import eventually


@pytest.fixture
def service():
    with Spectra(size=600, bound=300) as running:
        yield running


@pytest.fixture
def spectra(transactional_db, service):
    """A connection to the sandbox. Requests run in threads, so its rows must be committed."""
    yield connect(
        kind="spectra", name="media", url=service.base_url, secret=service.token, by=OPERATOR
    )
    service.recover()
    eventually(lambda: not cache.in_flight)


def direct(service, path, method="GET", **params):
    """The sandbox's own reply, past the portal."""
    headers = {"Authorization": f"Bearer {service.token}"}
    return httpx.request(method, service.base_url + path, params=params, headers=headers)


def problem(status, code="some_future_code"):
    return {"title": "It went wrong.", "status": status, "code": code, "requestId": "req-quote-me"}

import asyncio

import httpx
import pytest
from django.core.handlers.wsgi import WSGIHandler
from granian.server.embed.asyncio import Server

from portal.front.counter import Counter
from tests.equipment import eventually, free_port, listening
from tests.portal.front import site
from tests.readers import front_loop


@pytest.fixture
def small_site(settings):
    settings.ROOT_URLCONF = site.__name__
    site.renders.clear()
    site.gates.clear()
    yield site
    for gate in site.gates.values():
        gate.set()


@pytest.fixture
def served(small_site, transactional_db):
    """A client of the small site, through granian and the layer's own threads."""
    port = free_port()
    server = Server(Counter(WSGIHandler()), interface="rsgi", port=port, log_enabled=False)
    running = asyncio.run_coroutine_threadsafe(server.serve(), front_loop())
    eventually(lambda: listening(port))
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as client:
        yield client
    front_loop().call_soon_threadsafe(server.stop)
    running.result(60)

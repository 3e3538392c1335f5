from datetime import timedelta

import pytest

from ingest.kinds.spectra import cache
from tests.ingest.kinds.spectra.conftest import service, spectra

__all__ = ["service", "spectra"]

ROOT = "/dashboard/analytics/"


@pytest.fixture
def patient(monkeypatch):
    """On a busy machine, a page would otherwise give up on a sandbox that is merely slow.

    An answer could also expire between two pages, and be asked for again.
    """
    monkeypatch.setattr(cache, "FRESH", timedelta(minutes=10))
    monkeypatch.setattr(cache, "PATIENCE", timedelta(seconds=30))


@pytest.fixture
def visit(spectra, patient, client, analyst):
    client.force_login(analyst)

    def get(path="", status=200, **query):
        response = client.get(path if path.startswith("/") else ROOT + path, query or None)
        assert response.status_code == status
        return response

    return get

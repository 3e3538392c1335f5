import pytest
from django.test import Client


@pytest.fixture
def reader(db):
    """An anonymous visitor. Every test of the public site asks through this."""
    return Client()

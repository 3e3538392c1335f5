import pytest

from tests.feeds import feed
from tests.ingest.kinds.tokens.fixtures import batch_token, service, token
from tests.portal.desk.pages import Desk

__all__ = ["batch_token", "feed", "service", "token"]


@pytest.fixture
def desk(editor):
    return Desk(editor)

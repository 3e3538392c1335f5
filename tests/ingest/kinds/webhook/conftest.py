import pytest

from editorial.roles import OPERATOR
from ingest.kinds.webhook.sandbox import WebhookReceiver
from ingest.setup.connections import connect


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path):
    """The log's last checkpoint is kept there."""
    settings.PORTAL_DATA_DIR = tmp_path


@pytest.fixture
def receiver():
    with WebhookReceiver() as service:
        yield service


@pytest.fixture
def webhook(db, receiver):
    url = f"{receiver.url}/purge?zone=news"
    return connect(kind="webhook", name="cdn", url=url, secret=receiver.secret, by=OPERATOR)

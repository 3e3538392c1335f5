import pytest

from tests.signedlog.site import serving


@pytest.fixture(autouse=True)
def _own_data_folder(settings, tmp_path):
    """A node remembers its last checkpoint there, and each test has another database."""
    settings.PORTAL_DATA_DIR = tmp_path


@pytest.fixture
def site(transactional_db):
    with serving() as served:
        yield served

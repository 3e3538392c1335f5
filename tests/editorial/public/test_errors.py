from django.core.exceptions import PermissionDenied
from django.db import OperationalError, connection
from django.views import csrf, defaults

from tests.editorial.public.surfaces import configure


def test_error_pages_wear_the_sites_look(reader, rf):
    configure(name="The Quay")
    request = rf.get("/")
    responses = [
        (400, reader.get("/", headers={"Host": "elsewhere.example"})),
        (403, defaults.permission_denied(request, PermissionDenied("No role <may>."))),
        (403, csrf.csrf_failure(request)),
        (404, reader.get("/no/such/page/")),
        (500, defaults.server_error(request)),
    ]
    for status, response in responses:
        assert response.status_code == status
        assert " – The Quay</title>" in response.text
    assert "No role &lt;may&gt;." in responses[1][1].text


def test_the_500_page_needs_no_database(db, rf):
    def fail(*_):
        raise OperationalError

    with connection.execute_wrapper(fail):
        assert "Something went wrong" in defaults.server_error(rf.get("/")).text

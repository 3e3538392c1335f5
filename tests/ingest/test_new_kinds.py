"""A kind is one package and one line of settings."""

import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import call_command

from editorial.errors import Refused
from editorial.roles import OPERATOR
from ingest import tasks
from ingest.kinds.registry import kinds
from ingest.models import Connection
from ingest.network import http
from ingest.network.errors import UpstreamError
from ingest.setup import connections
from tests.newsroom import published

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _installed(settings):
    added = ["tests.ingest.example_kinds.inbox", "tests.ingest.example_kinds.relay"]
    settings.INSTALLED_APPS = [*settings.INSTALLED_APPS, *added]
    kinds()["inbox"].etags, kinds()["relay"].sent = {}, 0


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def run(monkeypatch):
    def command(*words, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        call_command(*words, stdout=(printed := io.StringIO()))
        return printed.getvalue()

    return command


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, self.headers["X-Password"]))
        unchanged = self.headers["If-None-Match"] == '"1"'
        self.send_response(self.server.status or (304 if unchanged else 200))
        self.send_header("ETag", '"1"')
        self.end_headers()
        self.wfile.write(b"" if unchanged else b"a\nb\nc")

    def do_POST(self):
        self.server.seen.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(self.server.status or 204)
        self.end_headers()


@pytest.fixture
def service():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status = [], None
        server.url = f"http://127.0.0.1:{server.server_port}/lines/?path=/a/"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_new_kind_works_through_connect_sync_status_and_the_dashboard(run, client, service):
    run("connect", "inbox", "tips", "--url", service.url, "--most-lines", "2")
    assert "Read 2 lines." in run("sync", "tips")
    assert "caught up. Nothing new." in run("sync", "tips")
    assert service.seen == [("/lines/?path=/a/", None)] * 2
    [report] = json.loads(run("status", "--json"))["connections"]
    assert (report["state"], report["details"]) == ("healthy", {"Most lines": 2})
    page = client.get("/dashboard/").text
    assert "Inbox" in page and "Most lines" in page and "Enter a new secret" not in page
    assert "Lines of text." in client.get("/dashboard/connect/").text


def test_its_options_are_checked_and_belong_to_it_alone(run, service):
    with pytest.raises(Refused, match="most-lines: Enter a whole number"):
        run("connect", "inbox", "tips", "--url", service.url, "--most-lines", "some")
    with pytest.raises(Refused, match="most-lines: A Relay connection does not take this"):
        run("connect", "relay", "tips", "--url", service.url, "--most-lines", "2")
    with pytest.raises(Refused, match="cannot hold a query"):
        run("connect", "spectra", "tips", "--url", service.url, stdin="secret")


def test_an_optional_secret_is_sent_until_connect_is_given_none(run, service):
    for secret in "hush", "":
        run("connect", "inbox", "tips", "--url", service.url, stdin=secret)
        run("sync", "tips")
    assert [password for _, password in service.seen] == ["hush", None]


def test_a_304_that_was_not_asked_for_is_a_failure(service):
    service.status = 304
    with pytest.raises(UpstreamError, match="304"):
        http.request("GET", service.url)


@pytest.mark.parametrize("path", ["/dashboard/connect/inbox/", "/admin/ingest/connection/add/"])
def test_only_the_command_line_names_a_folder(run, client, tmp_path, path):
    (folder := tmp_path / "drop box").mkdir()
    (folder / "one.json").touch()
    form = {"kind": "inbox", "name": "drop", "url": folder.as_uri(), "most_lines": 3}
    assert "only on the command line" in client.post(path, form).text
    with pytest.raises(Refused, match="no such folder"):
        run("connect", "inbox", "drop", "--url", f"{folder.as_uri()}/mistyped")
    with pytest.raises(Refused, match="address"):
        run("connect", "relay", "drop", "--url", folder.as_uri())
    run("connect", "inbox", "drop", "--url", folder.as_uri())
    assert "Found 1 files." in run("sync", "drop")
    page = f"/dashboard/connections/{Connection.objects.get().pk}/settings/"
    assert "only on the command line" in client.post(page, form | {"url": tmp_path.as_uri()}).text
    assert client.post(page, form).status_code == 302
    assert Connection.objects.get().options == {"most_lines": 3}


def test_a_kind_with_no_secret_is_made_paused_and_brought_back_without_one(client, service):
    path, form = "/dashboard/connect/relay/", {"name": "mirror", "url": service.url}
    assert 'name="secret"' not in client.get(path).text
    assert "its test passed" in client.post(path, form, follow=True).text
    for verb in connections.pause, connections.resume, connections.retire:
        verb(connection=Connection.objects.get(), by=OPERATOR)
    assert "its test passed" in client.post(path, form, follow=True).text


def test_a_kind_that_sends_is_due_when_there_are_events_unless_it_is_failing(run, editor, service):
    run("connect", "relay", "mirror", "--url", service.url)
    run("sync", "mirror")
    assert not Connection.objects.due()
    published(editor)
    tasks.poll(Connection.objects.due().get().pk)
    assert (service.seen, Connection.objects.due().count()) == (["published"], 0)
    service.status = 500
    Connection.objects.update(failures=8)  # So that its back-off is minutes.
    published(editor)
    with pytest.raises(Exception, match="not caught up"):
        run("sync", "mirror")
    assert not Connection.objects.due()

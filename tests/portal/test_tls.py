"""The portal's own connections to mail and Redis servers, which here are real and use TLS."""

import json
import ssl
import subprocess
import sys
from contextlib import ExitStack

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from aiosmtpd.smtp import AuthResult

from tests.equipment import eventually, free_port, listening
from tests.processes import ROOT

SEND = """
from django.core.mail import send_mail
try:
    print(send_mail("Hello", "Grüße", None, ["ada@example.org"]))
except OSError as error:
    print(error)
"""
REACH_REDIS = """
import json
from portal.celery import app
from portal.serving.health import broker_answers
def outcome(attempt):
    try:
        return attempt() and "ok"
    except Exception as error:
        return str(error)
print(json.dumps([outcome(app.connection_for_write().channel), outcome(broker_answers)]))
"""


@pytest.fixture
def authority(tmp_path):
    authority = trustme.CA()
    authority.file = str(tmp_path / "authority.pem")
    authority.cert_pem.write_to_path(authority.file)
    return authority


class Inbox(Message, list):
    def handle_message(self, message):
        self.append(message)


@pytest.fixture
def mail_server(authority):
    """Starts a server that takes mail only over TLS, and only with the password."""

    def check(server, session, envelope, mechanism, given):
        return AuthResult(success=tuple(given) == (b"desk@quay", b"p+ss/w@rd"), handled=False)

    def start(scheme):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        if scheme == "smtp+tls":
            tls = {"tls_context": context, "require_starttls": True}
        else:  # aiosmtpd counts only STARTTLS as TLS.
            tls = {"ssl_context": context, "auth_require_tls": False}
        inbox, port = Inbox(), free_port()
        server = Controller(inbox, "127.0.0.1", port, authenticator=check, ready_timeout=60, **tls)
        server.start()
        running.callback(server.stop)
        return f"{scheme}://desk%40quay:p+ss%2Fw%40rd@127.0.0.1:{port}", inbox

    with ExitStack() as running:
        yield start


@pytest.fixture
def run(new_node):
    """What some code prints under these settings. It needs no database."""

    def run(code, **settings):
        node = new_node(**settings)
        node.settings["DJANGO_SETTINGS_MODULE"] = "portal.settings"
        node.settings["PYTHONPATH"] = str(ROOT)
        node.program = (sys.executable, "-c")
        return node.run(f"import django; django.setup()\n{code}").stdout.strip()

    return run


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtps", "smtp+ssl"])
def test_mail_goes_over_tls_and_only_to_a_trusted_server(run, mail_server, authority, scheme):
    url, inbox = mail_server(scheme)
    assert "certificate verify failed" in run(SEND, EMAIL_URL=url)
    assert not inbox
    assert run(SEND, EMAIL_URL=url, SSL_CERT_FILE=authority.file) == "1"
    [mail] = inbox
    assert (mail["To"], mail.get_payload(decode=True).decode().strip()) == (
        "ada@example.org",
        "Grüße",
    )


@pytest.fixture
def tls_redis(authority, tmp_path):
    """Starts a Redis whose certificate has this name."""

    def start(name):
        pem, port = tmp_path / "redis.pem", free_port()
        authority.issue_cert(name).private_key_and_cert_chain_pem.write_to_path(pem)
        command = ["redis-server", "--bind", "127.0.0.1", "--port", "0", "--save", ""]
        command += ["--tls-port", str(port), "--tls-auth-clients", "no"]
        command += ["--tls-cert-file", pem, "--tls-key-file", pem]
        server = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL)
        running.callback(running.enter_context(server).terminate)
        eventually(lambda: listening(port))
        return f"rediss://127.0.0.1:{port}/0"

    with ExitStack() as running:
        yield start


@pytest.mark.parametrize(
    ("name", "options", "outcome"),
    [
        ("127.0.0.1", "", "certificate verify failed"),
        ("127.0.0.1", "?ssl_ca_certs={}", "ok"),
        ("127.0.0.1", "?ssl_ca_certs={}&ssl_cert_reqs=CERT_REQUIRED", "ok"),
        ("another.example", "?ssl_ca_certs={}", "mismatch"),
        ("another.example", "?ssl_cert_reqs=none", "ok"),
    ],
)
def test_the_broker_and_its_monitor_verify_redis(run, tls_redis, authority, name, options, outcome):
    url = tls_redis(name) + options.format(authority.file)
    for found in json.loads(run(REACH_REDIS, REDIS_URL=url)):
        assert found == "ok" if outcome == "ok" else outcome in found


def test_a_mistyped_option_does_not_turn_verification_off(new_node):
    node = new_node(REDIS_URL="rediss://127.0.0.1:1/0?ssl_cert_reqs=require")
    assert "REDIS_URL must be" in node.refusal("serve", "--port", 0)


def test_a_portal_is_ready_only_on_a_redis_that_it_trusts(new_node, tls_redis, authority):
    url = tls_redis("127.0.0.1")
    doubting = new_node(REDIS_URL=url).serve("--only", "web")
    assert doubting.get("/readyz").json()["broker"] == "down"
    eventually(new_node(REDIS_URL=f"{url}?ssl_ca_certs={authority.file}").serve().ready)

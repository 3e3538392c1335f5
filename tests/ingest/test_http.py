import gzip
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from ingest.network import http
from ingest.network.errors import Advice, UpstreamError
from ingest.sandbox.server import Reply, Service
from tests.equipment import eventually, free_port


class Echo(Service):
    def handle(self, request):
        return Reply.json(dict(request.headers), headers={"Set-Cookie": "seen=1"})


@pytest.fixture
def service():
    with Echo() as service:
        yield service


def failure(url, **options):
    with pytest.raises(UpstreamError) as caught:
        http.request("GET", url, "/a-secret", **options)
    assert "a-secret" not in str(caught.value)
    return caught.value


@pytest.mark.parametrize(
    ("status", "advice"),
    [(400, Advice.STOP), (408, Advice.RETRY), (429, Advice.WAIT), (502, Advice.RETRY)],
)
def test_an_error_says_whether_to_retry_wait_or_stop(service, status, advice):
    service.fail(status, "<html>")
    assert failure(service.url).advice is advice


def test_a_redirect_is_not_followed(service):
    service.redirect()
    assert "redirect" in str(failure(service.url))
    assert len(service.requests) == 1


def test_no_cookie_passes_from_one_request_to_the_next(service):
    http.request("GET", service.url, "/")
    assert b"cookie" not in http.request("GET", service.url, "/").body


def test_requests_that_hang_keep_no_other_waiting(service):
    count = 150  # httpx allows 100 by default.
    service.hang(times=count)
    with ThreadPoolExecutor(count) as threads:
        for _ in range(count):
            threads.submit(http.request, "GET", service.url, "/", seconds=300)
        try:
            eventually(lambda: len(service.requests) == count)
            assert http.request("GET", service.url, "/").status == 200
        finally:
            service.recover()


def test_a_refused_connection_sent_nothing():
    assert not failure(f"http://127.0.0.1:{free_port()}").sent


@pytest.mark.parametrize("value", ["120", "date"])
def test_retry_after_is_read_in_both_forms(service, value):
    date = format_datetime(datetime.now(UTC) + timedelta(seconds=120), usegmt=True)
    service.fail(429, headers={"Retry-After": date if value == "date" else value})
    assert failure(service.url).retry_after == pytest.approx(120, abs=20)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("soon", None),
        ("-1", None),
        ("172800", 900),
        ("9" * 5000, 900),
        ("Fri, 31 Dec 9999 23:59:59 GMT", 900),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_wild_retry_after_cannot_end_polling(service, value, seconds):
    service.fail(503, headers={"Retry-After": value})
    assert failure(service.url).retry_after == seconds


def test_the_size_cap_counts_inflated_bytes(service):
    service.fail(200, gzip.compress(b"0" * 2**20), {"Content-Encoding": "gzip"}, times=2)
    assert len(http.request("GET", service.url, "/", largest=2**20).body) == 2**20
    assert "larger" in str(failure(service.url, largest=2**20 - 1))


def test_a_reply_that_trickles_for_ever_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def trickle():
            with listener.accept()[0] as line, suppress(OSError):
                line.sendall(b"HTTP/1.1 200 OK\r\nSlow: ")
                while True:
                    line.sendall(b"a")
                    time.sleep(0.02)

        threading.Thread(target=trickle, daemon=True).start()
        error = failure(f"http://127.0.0.1:{listener.getsockname()[1]}", seconds=0.3)
    assert (error.advice, "in time" in str(error)) == (Advice.RETRY, True)


def test_deep_nesting_is_refused():
    with pytest.raises(UpstreamError, match="nested"):
        http.decode(b"[" * 100_000 + b"]" * 100_000, list)


def test_half_an_emoji_is_read_as_a_replacement_character():
    body = rb'["\ud83d cut", "\uD83C\uDFBE", "\\ud83d", "\udfbe"]'
    assert http.decode(body, list) == ["\ufffd cut", "🎾", "\\ud83d", "\ufffd"]

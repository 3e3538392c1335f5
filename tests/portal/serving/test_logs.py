import json

import pytest

from portal.serving.logs import redact


@pytest.mark.parametrize(
    "line",
    [
        "GET https://api.example.org/v1/content-tokens/hush/latest failed",
        "Client error for url 'http://127.0.0.1:9/v1/content-tokens/hush/items?x=1'",
        "Cannot connect to redis://:hush@localhost:6379/0",
        "postgres://portal:hu@hush@localhost/portal",
        "Internal Server Error: /accounts/password/reset/key/1-hush/",
        "Internal Server Error: /preview/0a1b.hush/",
    ],
)
def test_a_secret_in_an_address_is_left_out(line):
    assert "hush" not in redact(line)


def test_a_traceback_keeps_its_file_names():
    line = 'File "/srv/portal/accounts/templatetags/people.py", line 3'
    assert redact(line) == line


def test_json_logs_are_one_object_a_line_on_standard_error(new_node):
    node = new_node(PORTAL_LOG_FORMAT="JSON", PORTAL_LOG_LEVEL="debug")
    code = """
import logging
logging.getLogger("httpx").info("Every request, with its URL")
try:
    raise OSError("https://api.example.org/v1/content-tokens/hush/latest")
except OSError:
    logging.getLogger("ingest").exception("Two\\nlines")
"""
    node.run("migrate")
    result = node.run("shell", "--no-imports", "--command", code)
    [entry] = map(json.loads, result.stderr.splitlines())
    assert (entry["level"], entry["logger"]) == ("ERROR", "ingest")
    assert entry["message"].startswith("Two\nlines\nTraceback")
    assert entry["message"].endswith("OSError: https://api.example.org/***")
    assert result.stdout == ""

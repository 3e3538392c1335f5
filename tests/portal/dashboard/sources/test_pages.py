"""The sources pages as plain links and forms."""

import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.ingest.kinds.sources.fixtures import connect, held, sent, work_through

LIST = "/dashboard/sources/"
NAMED = "?feed=whats-on"


@pytest.fixture(autouse=True)
def _signed_in(client, editor):
    client.force_login(editor)


def shown(response):
    return [source.name for source in response.context["page"]]


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ({"q": "MÜNCHNER"}, ["xn--mnchner-halle-wob.example"]),
        ({"q": "https://www.riverside-courts.example"}, ["riverside-courts.example"]),
        ({"q": "@sandbox.open"}, ["@sandbox.open"]),
        ({"type": "site", "state": "disabled"}, ["old-mill-arena.example"]),
        ({"type": "tiktok", "page": "9" * 30}, ["@sandbox.rallies"]),
        ({"q": "%"}, []),
        ({"type": "nonsense"}, []),
    ],
)
def test_search_and_filters_narrow_the_list(client, feed, query, names):
    assert shown(client.get(LIST, query)) == names


def test_each_feed_has_its_own_list(client, service, feed):
    service.put(service.feed("news", "wire"), "site", {"domain": "paper.example"})
    connect(service, "wire", feed_type="news")
    assert shown(client.get(LIST, {"feed": "wire"})) == ["paper.example"]
    assert client.get(LIST, {"feed": "other"}).status_code == 404
    assert client.post(f"{LIST}add/", {"address": "a.example"}).status_code == 404


def test_two_thousand_sources_take_no_more_queries_than_twelve(client, service, feed):
    def queries():
        client.get(LIST)
        with CaptureQueriesContext(connection) as captured:
            response = client.get(LIST)
        return len(captured), len(shown(response))

    few, _ = queries()
    for number in range(2000):
        service.put(service.feed(), "site", {"domain": f"site{number}.example"})
    assert queries() == (few, 50)


def test_when_the_service_is_down_the_last_list_is_shown_as_such(client, service, feed):
    client.get(LIST)
    service.fail(500, times=2)
    response = client.get(LIST)
    assert len(shown(response)) == 12
    assert "This is the list of" in response.text
    assert "Nothing was exported" in client.get(f"{LIST}export.csv", follow=True).text


def test_the_export_follows_the_filters_and_runs_no_formula(client, service, feed):
    service.put(service.feed(), "sitemap", {"domain": "a.example", "url": "=1+1"})
    body = client.get(f"{LIST}export.csv", {"type": "sitemap"}).text
    identities = [row["identity"] for row in csv.DictReader(io.StringIO(body))]
    assert identities == ["'=1+1", "https://harbour-tennis.example/sitemap.xml"]


def test_the_services_words_stay_text(client, service, feed):
    service.put(service.feed(), "twitter", {"handle": '"><b>bold'})
    service.fail(422, {"message": "<b>bold"}, method="POST")
    client.get(LIST)
    page = client.post(f"{LIST}add/{NAMED}", {"address": "a.example"}).text
    assert "&lt;b&gt;bold" in page
    assert "<b>" not in page


def test_checking_an_address_asks_the_service_nothing(client, service, feed):
    client.get(LIST)
    said = client.get(f"{LIST}check/", {"address": "LANTERN-theatre.example:81/x"}).text
    assert "www.lantern-theatre.example" in said
    assert len(service.requests) == 1


def test_removing_is_confirmed_first_and_keeps_the_filters(client, service, feed):
    client.get(LIST)
    key, url = held(service, "tiktok")["id"], f"{LIST}change/{NAMED}&type=tiktok"
    assert "Only support can add this back" in client.post(url, {"change": f"remove {key}"}).text
    assert not sent(service, "DELETE")
    done = client.post(url, {"change": "remove", "source": key, "confirmed": ""}, follow=True)
    assert "Removed @sandbox.rallies." in done.text
    assert shown(done) == []


@pytest.mark.parametrize(
    "odd", ["", "\x00", "9" * 5000, "\u202e𝔘\ufffd", "remove \x00", "enable .."]
)
def test_odd_input_gives_no_server_error(client, feed, odd):
    fields = dict.fromkeys(["address", "change", "source", "lines", "column", "q", "page"], odd)
    for path in ("add/", "change/", "import/"):
        assert client.post(f"{LIST}{path}{NAMED}", fields).status_code < 500
    for path in ("", "check/", "export.csv", f"imports/{'9' * 30}/"):
        assert client.get(f"{LIST}{path}", fields).status_code < 500


def test_a_file_is_previewed_started_and_reported(client, service, feed):
    file = SimpleUploadedFile("venues.csv", b"Name;URL\nA;a.example\nB;=cmd\n")
    address = client.post(f"{LIST}import/{NAMED}", {"file": file}).url
    assert "Add 1 site" in client.get(address).text
    assert "No worker has been heard from" in client.post(address, {"start": ""}, follow=True).text
    work_through(service, feed)
    assert "1 added, 1 refused." in client.get(address).text
    assert "3,'=cmd,,Refused," in client.get(f"{address}result.csv").text


def test_a_file_over_twenty_megabytes_is_refused(client, feed):
    file = SimpleUploadedFile("venues.csv", b"a" * (20 * 2**20 + 1))
    assert "larger than 20 MB" in client.post(f"{LIST}import/{NAMED}", {"file": file}).text


def test_with_no_feed_the_page_says_what_to_do(client):
    assert "Ask an admin" in client.get(LIST).text


@pytest.mark.parametrize(
    "path",
    ["", "export.csv", "check/", "add/", "change/", "unlock/", "import/", "imports/1/"],
)
def test_every_page_needs_the_role(client, feed, analyst, path):
    client.force_login(analyst)
    assert client.post(f"{LIST}{path}{NAMED}").status_code == 403
    client.logout()
    assert client.get(f"{LIST}{path}").url.startswith("/accounts/login/")

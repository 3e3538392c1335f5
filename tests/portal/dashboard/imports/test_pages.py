import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from playwright.sync_api import expect

from editorial.decisions import verbs
from editorial.models import Article
from editorial.redirects.models import Redirect
from editorial.teamwork.models import Notification
from ingest.imports import jobs, tasks
from ingest.imports.models import ImportedPost, ReportEntry, SiteImport, UploadPiece
from tests.browsing import assert_accessible
from tests.ingest.imports.exports import bring_in, item, wordpress
from tests.newsroom import decide

EXPORT = wordpress(item(1, "[a_b]", title="Zanzibar"), item(2, status="draft", title="=1+1"))
UPLOAD, REDIRECTS = "/dashboard/imports/", "/dashboard/redirects/"


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


def work():
    tasks.start_what_is_due(lambda task: task())


def upload(client, data=EXPORT, **fields):
    response = client.post(UPLOAD, {"files": SimpleUploadedFile("site.xml", data), **fields})
    work()
    return response.get("Location") or response


def test_an_export_is_previewed_then_imported_once(client, admin):
    page = upload(client)
    assert "nothing has changed yet" in client.get(page).text
    assert "it was a draft" in client.get(page).text
    assert not Article.objects.exists()
    for _ in range(2):
        client.post(page, {"action": "start"})
        work()
    assert "The import is done" in client.get(page).text
    assert sorted(Article.objects.values_list("state", flat=True)) == ["draft", "public"]
    assert not UploadPiece.objects.exists()
    assert [(told.person, told.path) for told in Notification.objects.all()] == [(admin, page)]
    assert "2,'=1+1,Not published" in client.get(f"{page}report.csv").text


def test_the_preview_asks_which_posts_a_plug_in_locked(client):
    paid = item(2, terms=[("category", "paid", "Paid")])
    page = upload(client, wordpress(item(1, "[pmpro_levels]"), paid))
    assert "The old site used Paid Memberships Pro" in client.get(page).text
    client.post(page, {"members_only": "payed"})
    client.post(page, {"action": "start"})  # From a stale tab.
    work()
    assert "filed under, “payed”" in client.get(page).text
    assert "Import and publish" not in client.get(page).text
    for imported in False, True:  # The first click only previews what was typed.
        client.post(page, {"members_only": "Paid", "action": "start"})
        work()
        assert Article.objects.exists() == imported
    assert dict(Article.objects.values_list("upstream_id", "state")) == {
        "1": "public",
        "2": "draft",
    }


def test_an_import_is_stopped_and_goes_on(client):
    page = upload(client)
    client.post(page, {"action": "start"})
    taken_by_a_worker = SiteImport.objects.get()
    client.post(page, {"action": "stop"})
    jobs.carry_out(taken_by_a_worker)
    assert "has stopped" in client.get(page).text and not Article.objects.exists()
    client.post(page, {"action": "start"})
    work()
    assert Article.objects.count() == 2


def test_a_bad_file_or_a_folder_is_refused(client, tmp_path):
    assert "cut short" in client.get(upload(client, EXPORT[:-30])).text
    assert "There is a problem" in upload(client, old_site=str(tmp_path)).text
    assert "There is a problem" in upload(client, old_site=tmp_path.as_uri()).text
    assert not UploadPiece.objects.exists()


def test_an_upload_with_a_piece_missing_is_not_read(client):
    page = client.post(UPLOAD, {"names": "site.xml"}).json()["page"]
    piece = {"file": 0, "number": 1, "content": SimpleUploadedFile("blob", b"abc")}
    assert client.post(f"{page}pieces/", piece).status_code == 200
    assert "did not arrive whole" in client.post(f"{page}pieces/", {"size": 6}).json()["problem"]


def test_a_forgotten_upload_is_deleted(client, time_machine):
    upload(client)
    tasks.discard_old_uploads()
    assert UploadPiece.objects.exists()
    time_machine.move_to(SiteImport.objects.get().changed_at + 2 * jobs.UPLOAD_KEPT_FOR)
    tasks.discard_old_uploads()
    assert not UploadPiece.objects.exists()


def test_an_erasure_takes_reports_and_uploads(client, admin):
    page = upload(client)
    bring_in(admin, EXPORT)
    article = Article.objects.get(upstream_id="1")
    decide(verbs.erase, article, admin)
    assert "Zanzibar" not in client.get(page).text
    assert not (UploadPiece.objects.exists() or ReportEntry.objects.filter(post_id="1").exists())
    assert ImportedPost.objects.get(article=article).notes == []


def test_redirects_are_added_found_and_removed(client):
    assert "Begin the old" in client.post(REDIRECTS, {"old": "a", "new": "/"}).text
    for number in range(60):
        client.post(REDIRECTS, {"old": f"/old-{number}/", "new": "/archive/"})
    newest = client.get(REDIRECTS)
    older = client.get(REDIRECTS, {"before": newest.context["last"]})
    assert (len(newest.context["rows"]), len(older.context["rows"])) == (50, 10)
    [(found, _)] = client.get(REDIRECTS, {"q": "https://old.example/OLD-59/"}).context["rows"]
    for _ in range(2):
        assert client.post(f"{REDIRECTS}{found.pk}/remove/").status_code == 302
    assert Redirect.objects.count() == 59


@pytest.mark.parametrize(
    "text",
    [
        "source,target,code\n/a/,/archive/,301\n/b,https://other.example/b,301\n/c/*,/,301\n",
        "code,newUrl,oldUrl\n301,/archive/,/a/\n301,https://other.example/b,/b\n301,/,/c/*\n",
        "Our list\r\n\r\nNew;Old\r\n/archive/;/a/\r\nhttps://other.example/b;/b\r\n/c/;\r\n",
        "# Ours\n301:\n  /a/?$: /archive/\n  ^/c/([a-z]+): /$1\n302:\n  /b: https://other.example/b",
        "301:\n302:\n  /^\\/A/i: /archive/\n  '/b': 'https://other.example/b'\n  /c/:\n",
        json.dumps(
            [
                {"from": r"^\/a\/?$", "to": "/archive/"},
                {"from": "/b", "to": "https://other.example/b"},
                {"from": "^/c/(.*)", "to": "/$1"},
            ]
        ),
    ],
)
def test_a_list_of_redirects_is_imported_and_its_bad_rows_are_named(client, text):
    file = SimpleUploadedFile("list", text.encode())
    page = client.post(f"{REDIRECTS}import/", {"file": file}).text
    assert "Saved 2 redirects" in page and "1 row was not saved" in page
    saved = dict(Redirect.objects.values_list("address", "target"))
    assert saved == {"/a": "/archive/", "/b": "https://other.example/b"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("301:\n/a/: /b/\n", "Line 2 is not indented"),
        ("301:\n  /a/: " + "[" * 10_000, "Line 2 is not as in"),
        ("301:\n  /a/: /b/\n\t/c/: /d/\n", "damaged at line 3"),
    ],
    ids=range(3),
)
def test_yaml_that_ghost_could_not_read_is_refused_by_its_line(client, text, cause):
    file = SimpleUploadedFile("redirects.yaml", text.encode())
    assert cause in client.post(f"{REDIRECTS}import/", {"file": file}).text
    assert not Redirect.objects.exists()


def test_the_command_reports_and_articles_lists_the_posts(editor, writer, tmp_path, capsys):
    (file := tmp_path / "site").write_bytes(EXPORT)
    with pytest.raises(CommandError, match="no role that may decide"):
        call_command("import_site", file, editor="writer")
    with pytest.raises(CommandError, match="Cannot read"):
        call_command("import_site", tmp_path, editor="editor")
    call_command("import_site", file, editor="editor")
    report = capsys.readouterr().out
    assert "Zanzibar (1)\n  The shortcode [a_b] is left out." in report
    assert "  Published: 1\n" in report
    call_command("articles", json=True)
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    assert {line["id"]: line["title"] for line in lines} == {"1": "Zanzibar", "2": "=1+1"}


def test_the_browser_sends_an_export_in_pieces_and_follows_the_import(page_as, admin, monkeypatch):
    monkeypatch.setattr(jobs, "PIECE", 1000)
    page = page_as(admin)
    page.goto(UPLOAD)
    assert_accessible(page)
    page.route("**/pieces/", lambda route: route.abort(), times=1)
    file = {"name": "site.xml", "mimeType": "text/xml", "buffer": EXPORT}
    page.get_by_label("The export").set_input_files(file)
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_role("heading", name="Making the preview")).to_be_visible()
    assert UploadPiece.objects.count() == len(EXPORT) // 1000 + 1
    work()
    page.get_by_role("button", name="Import and publish").click()
    expect(page.get_by_role("button", name="Stop importing")).to_be_visible()
    work()
    expect(page.get_by_role("heading", name="The import is done")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Redirects").click()
    expect(page.get_by_role("link", name="Zanzibar").first).to_be_visible()
    assert_accessible(page)

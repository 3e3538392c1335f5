"""Exports as they are really saved, and input that is refused."""

import zipfile
from io import BytesIO

import pytest

from editorial.errors import Refused
from editorial.models import Article
from ingest.imports import files
from tests.ingest.imports.exports import HEAD, TAIL, bring_in, ghost, ghost_post, item, wordpress

TITLE = "Café & quay"
CLEAN = wordpress(item(1, "a &amp; b ]]]]><![CDATA[> c", title=TITLE))


def zipped(**parts):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(f"{name}.xml", data)
    return file.getvalue()


@pytest.mark.parametrize(
    "export",
    [
        CLEAN,
        b"\xef\xbb\xbf" + CLEAN,
        b"\n<b>Warning</b>: something in PHP\n" + CLEAN,
        CLEAN.decode().replace("UTF-8", "ISO-8859-1").encode("latin-1"),
        CLEAN.decode().encode("utf-16"),
        CLEAN.replace(b"&amp; quay", b"& quay"),
        CLEAN.replace("é".encode(), b"&eacute;"),
        CLEAN.replace(b"Caf", b"C\x00a\x08f&#27;"),
        CLEAN.replace(b"export/1.2/", b"export/1.0/"),
        zipped(one=CLEAN, two=wordpress(item(2))),
    ],
    ids=range(10),
)
@pytest.mark.parametrize("chunk", [files.CHUNK, 101])
def test_a_file_as_it_is_saved_gives_the_clean_result(one, export, chunk, monkeypatch):
    monkeypatch.setattr(files, "CHUNK", chunk)
    manuscript, _ = one(export)
    assert (manuscript.title, manuscript.body) == (TITLE, "<p>a &amp; b ]]&gt; c</p>")


def test_the_zip_file_of_a_ghost_backup_is_read_for_its_export(one):
    with zipfile.ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("data/content-from-v5.80.0.json", ghost(ghost_post(1)))
        archive.writestr("data/redirects.json", "[]")
        archive.writestr("themes/casper/package.json", '{"name": "casper"}')
    assert one(file.getvalue())[0].title == "Story 1"


def test_half_a_character_in_json_stops_nothing(one):
    post = ghost_post(1, "<p>A \ud83d b \udc00 c \0</p>", title="\udc00\ud83d Quay\0")
    manuscript, _ = one(ghost(post))
    assert manuscript.title.endswith("Quay") and " c" in manuscript.body


LAUGHS = '<?xml version="1.0"?><!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><rss>&b;</rss>'
REFUSED = {
    "DOCTYPE": lambda: LAUGHS.encode(),
    "cut short at line": lambda: CLEAN[:-40],
    "damaged at line": lambda: CLEAN.replace(b"</wp:status>", b"</wp:other>"),
    "elements are nested": lambda: (HEAD + "<a>" * 100_000).encode(),
    "larger than 16 MB or": lambda: wordpress(item(1, "a" * 17 * 2**20)),
    "200,000 elements": lambda: (HEAD + "<item>" + "<a/>" * 400_000 + "</item>" + TAIL).encode(),
    "no WordPress export": lambda: b"<rss><channel><item/></channel></rss>",
    "values are nested": lambda: b"[" * 100_000,
    "One row": lambda: ghost(ghost_post(1, "a" * 17 * 2**20)),
    "The file is cut short.": lambda: ghost(ghost_post(1))[:-3],
    "JSON is damaged": lambda: b'{"db": nothing}',
    "no Ghost export": lambda: b'{"items": []}',
    "neither": lambda: b"title,text\n",
    "empty": lambda: b"",
    "encoding": lambda: CLEAN.replace(b"UTF-8", b"zlib"),
    "unpacks to far more": lambda: zipped(bomb=b" " * 2**22),
    "ZIP file is damaged": lambda: zipped(one=CLEAN)[:-30],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_by_its_cause_and_nothing_comes_in(editor, cause):
    with pytest.raises(Refused, match=cause):
        bring_in(editor, wordpress(item(9)), REFUSED[cause]())
    assert not Article.objects.exists()


def test_other_systems_real_exports_come_in_with_no_markup_showing(editor, samples):
    found = [*samples.glob("wordpress/*.xml"), *samples.glob("ghost/*.json")]
    counts = bring_in(editor, *(path.read_bytes() for path in found)).counts
    assert counts["Published"] > 90
    for article in Article.objects.select_related("manuscript"):
        for mark in "wp:", "[gallery", "[caption", "[audio", "__GHOST_URL__":
            assert mark not in article.latest.body, article.latest.title

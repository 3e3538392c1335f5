import json
import os

import pytest

from editorial.errors import Refused
from editorial.models import AuditEntry
from ingest.kinds.wire.formats import documents, newsml
from ingest.kinds.wire.formats.fields import Source
from ingest.kinds.wire.models import Item
from ingest.kinds.wire.versions import Version
from ingest.schedule import polling
from tests.ingest.kinds.wire.conftest import Wire

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:t="http://purl.org/atompub/tombstones/1.0">
<title>Coastal</title>{}</feed>"""
ENTRY = """<entry><id>a</id><title>1 &lt; 2</title><updated>2026-01-02T00:00:00Z</updated>
<link href="/news/a"/><content type="html">&lt;a href="b" onclick="x()">More&lt;/a>
&lt;script>x()&lt;/script></content></entry>"""
NEWSML = """<newsItem xmlns="http://iptc.org/std/nar/2006-10-01/" guid="g" version="{}">
<itemMeta><provider qcode="nprov:CPA"/><pubStatus qcode="stat:{}"/></itemMeta>
<contentMeta><headline>Café opens</headline><subject><name>Food</name></subject>
<digitalSourceType qcode="digsrctype:trainedAlgorithmicMedia"/></contentMeta>
<contentSet><inlineXML><nitf xmlns="http://iptc.org/std/NITF/2006-10-18/"><body><body.head>
<hedline><hl1>Café opens</hl1></hedline></body.head><body.content><hl2>At last</hl2>
<p>It has <em>tea</em>.</p></body.content></body></nitf></inlineXML></contentSet></newsItem>"""


def read(body):
    return documents.read(body, Source("wire", "https://wire.example/feed"))


def test_html_is_sanitised_and_links_are_resolved():
    [version] = read(ATOM.format(ENTRY).encode())
    words = version.words
    assert (words.title, words.attribution) == ("1 < 2", "Coastal")
    assert words.original_url == "https://wire.example/news/a"
    assert words.body.split() == ["<p><a", 'href="https://wire.example/news/b">More</a>', "</p>"]


@pytest.mark.parametrize(
    "item",
    [
        {"headline": "Tea", "body_text": "One.", "body_html": "<p>One.</p>", "byline": "A"},
        {"headlines": [{"value": "Tea"}], "bodies": [{"value": "One."}], "by": "A"},
        *(
            {
                "headlines": [{"role": "kicker", "value": "No"}, {**role, "value": "Tea"}],
                "bodies": [{"role": "text", "value": "No"}, {"role": "xhtml", "value": "One."}],
                "by": "A",
            }
            for role in ({}, {"role": "https://cv.example/role/main"})
        ),
        {
            "headlines": [{"role": "sub", "value": "No"}, {"role": "main", "value": "Tea"}],
            "bodies": [{"contentType": "text/html", "value": "One."}],
            "by": "A",
            "subjects": 7,
        },
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_version_of_ninjs_gives_the_same_words(item, encoding):
    [version] = read(json.dumps({"uri": "a", **item}).encode(encoding))
    words = version.words
    assert (words.title, words.body, words.byline) == ("Tea", "<p>One.</p>", "A")


@pytest.mark.parametrize(
    ("value", "uses"), [("x" * 10_000, 1000), ("x" * 90, 100_000), ("&b;&b;", 1)], ids=range(3)
)
def test_entities_that_could_expand_are_refused(value, uses):
    doctype = f'<!DOCTYPE feed [<!ENTITY b "x"><!ENTITY a "{value}">]>'
    with pytest.raises(Refused, match="entities"):
        read((doctype + ATOM.format("&a;" * uses)).encode())


@pytest.mark.parametrize(
    ("document", "each", "reason"),
    [
        ("[{}0]", "0,", "10,000 items"),
        ('{{"version": "https://jsonfeed.org/version/1", "items": [{}0]}}', "0,", "10,000 items"),
        (ATOM, "<entry/>", "10,000 items"),
        (f'<newsMessage xmlns="{newsml.NAMESPACE}">{{}}</newsMessage>', "<newsItem/>", "items"),
        (ATOM, "<x/>" * 50, "500,000 tags"),
    ],
    ids=range(5),
)
def test_a_crowded_document_is_refused(document, each, reason):
    with pytest.raises(Refused, match=reason):
        read(document.format(each * 10_001).encode())


@pytest.mark.parametrize(
    "author",
    [
        "ann@coastal.example (Ann Lee)",
        "Ann Lee (mailto:ann@coastal.example)",
        "Ann Lee &lt;ann@coastal.example>",
    ],
)
def test_a_byline_has_the_name_and_none_of_the_address(author):
    item = f"<item><title>Tea</title><author>{author}</author></item>"
    [version] = read(f"<rss version='2.0'><channel>{item}</channel></rss>".encode())
    assert version.words.byline == "Ann Lee"


PHOTO = '<media:content url="a.jpg"><media:description type="plain">A seal.</media:description>'
PHOTO += "</media:content>"
OWN = "<description>Its words.</description>"


@pytest.mark.parametrize(
    ("item", "text"),
    [
        (OWN + PHOTO, "Its words."),
        (PHOTO + OWN, "Its words."),
        (f"{OWN}<media:description/><itunes:summary>A seal.</itunes:summary>", "Its words."),
        (PHOTO, "A seal."),
        ("<itunes:summary>A seal.</itunes:summary>", "A seal."),
    ],
)
def test_a_pictures_caption_is_the_text_only_of_an_item_that_has_no_other(item, text):
    names = 'xmlns:media="http://search.yahoo.com/mrss/"'
    names += ' xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
    rss = (
        f"<rss version='2.0' {names}><channel><item><title>Tea</title>{item}</item></channel></rss>"
    )
    [version] = read(rss.encode())
    assert (version.words.summary, version.words.body) == (text, f"<p>{text}</p>")


@pytest.mark.parametrize(
    ("other", "main"),
    [('role="h:kicker"', ""), ("", 'role="h:main"'), ('rank="10"', 'rank="2"')],
)
def test_newsmls_main_headline_need_not_come_first(other, main):
    headlines = f"<headline {other}>No</headline><headline {main}>"
    [version] = read(NEWSML.format(1, "usable").replace("<headline>", headlines).encode())
    assert version.words.title == "Café opens"


@pytest.mark.parametrize("encoding", ["Shift_JIS", "EUC-KR", "GB2312", "Big5", "UTF-16"])
def test_newsml_is_read_in_the_encoding_that_it_declares(encoding):
    item = NEWSML.format(1, "usable").replace("Café", "茶")
    body = f'<?xml version="1.0" encoding="{encoding}"?>{item}'.encode(encoding)
    assert read(body)[0].words.title == "茶 opens"
    with pytest.raises(documents.CutShort):
        read(body[: body.index("茶".encode(encoding)[-2:]) + 1])


def test_a_credit_line_is_the_credit_and_not_the_text():
    texts = [{"role": "creditline", "value": "Coastal"}, {"role": "caption", "value": "A seal."}]
    [version] = read(json.dumps({"uri": "a", "title": "Seal", "descriptions": texts}).encode())
    assert (version.words.attribution, version.words.body) == ("Coastal", "<p>A seal.</p>")


def test_a_tombstone_counts_in_a_spoilt_feed_but_not_in_an_entrys_text():
    quoted = '<![CDATA[</entry><t:deleted-entry ref="c"/>]]>'
    entry = f"<entry><id>a</id><title>Fish & chips</title><content>{quoted}</content></entry>"
    found = read(ATOM.format(f"{entry}<t:deleted-entry ref='b&amp;1'/>").encode())
    assert [(each.id, each.status) for each in found] == [("a", "usable"), ("b&1", "killed")]


def test_real_feeds_and_agency_files_are_read(samples):
    refused = set()
    for path in (p for kind in ("feeds", "ninjs", "newsml-g2") for p in (samples / kind).iterdir()):
        try:
            found = read(path.read_bytes())
        except Refused:
            found = []
        if not any(isinstance(each, Version) and each.words for each in found):
            refused.add(path.name.removeprefix("LISTING_")[:17])
    # These are cut short, are mere fragments, or have no item with any words.
    assert refused == {"rss_2.0_invalid_1", "24_News_Message_c", "25_An_NITF_marked"}


@pytest.mark.parametrize(("when", "status"), [("2026-01-03", 410), ("2026-01-01", 200)])
def test_a_tombstone_withdraws_unless_it_is_older(agency, wire, client, when, status):
    agency.document = ATOM.format(ENTRY).encode()
    wire.sync()
    url = wire.decide("a", "publish")["url"]
    assert f'href="{agency.url}/news/a">Coastal' in client.get(url).text
    agency.document = ATOM.format(f'<t:deleted-entry ref="a" when="{when}T00:00:00Z"/>').encode()
    wire.sync()
    assert client.get(url).status_code == status


def test_an_undated_entry_changes_once_however_often_it_flips(agency, wire):
    rss = "<rss version='2.0'><channel><item><guid>7</guid><title>{}</title></item></channel></rss>"
    for title, kept in (("One", "One"), ("Two", "Two"), ("One", "Two")):
        agency.document = rss.format(title).encode()
        wire.sync()
        assert wire.lines()["7"]["title"] == kept


def test_requests_are_conditional_and_keys_stay_hidden(agency, editor, client, caplog):
    agency.secret = "s3cret"
    wire = Wire(f"{agency.url}/items?key=k3y-of-ours", secret="s3cret")
    wire.sync()
    wire.sync()
    assert ["if-none-match" in each.headers for each in agency.requests] == [False, True]
    assert agency.requests[0].param("key") == "k3y-of-ours"
    agency.redirect("/new?key=k3y-of-ours", 301)
    assert f"moved to {agency.url}/new" in polling.run(wire.connection).summary
    assert wire.connection.alerts.open().count() == 1
    client.force_login(editor)
    pages = ("/dashboard/", "/desk/audit/", f"/dashboard/connections/{wire.connection.pk}/")
    answers = [client.get(path) for path in pages]
    assert {answer.status_code for answer in answers} == {200}
    seen = [*AuditEntry.objects.values(), caplog.text, *(answer.text for answer in answers)]
    assert "k3y-of-ours" not in str(seen)


def test_a_folder_of_newsml(folder, client):
    (folder.path / "b.xml").write_text(NEWSML.format(9, "usable"))
    folder.sync()
    url = folder.decide("g", "publish")["url"]
    page = client.get(url).text
    assert all(words in page for words in ("<h2>At last", "<em>tea", "CPA", "AI-assisted", "Food"))
    (folder.path / "a.xml").write_text(NEWSML.format(10, "canceled"))
    folder.sync()
    assert client.get(url).status_code == 410


@pytest.mark.parametrize(
    "whole", [NEWSML.format(1, "usable"), '{"uri": "g", "headline": "Café", "n": [true, -1.5]}']
)
def test_a_file_cut_anywhere_is_only_unfinished(whole):
    body = whole.encode()
    for length in range(len(body)):
        with pytest.raises(documents.CutShort):
            documents.read(body[:length], Source("wire"), in_folder=True)


def test_half_a_file_waits_and_a_bad_one_blocks_nothing(folder, tmp_path):
    whole = NEWSML.format(1, "usable")
    (half := folder.path / "half.xml").write_text(whole[:300])
    (folder.path / "bad.json").write_text("{oops}")
    (folder.path / "good.JSON").write_text('{"uri": "a", "headline": "Good"}')
    (folder.path / "other.txt").write_text('{"uri": "b", "headline": "Not ours"}')
    (tmp_path / "outside.json").write_text('{"uri": "c", "headline": "Not ours"}')
    (folder.path / "link.json").symlink_to(tmp_path / "outside.json")
    faults = Item.objects.exclude(fault="").order_by("title").values_list("title", flat=True)
    assert "1 still being written" in folder.sync()
    assert (list(folder.lines()), list(faults.all())) == (["a"], ["bad.json"])
    os.utime(half, (0, 0))
    folder.sync()
    assert list(faults.all()) == ["bad.json", "half.xml"]
    half.write_text(whole)
    folder.sync()
    assert (list(folder.lines()), list(faults.all())) == (["a", "g"], ["bad.json"])
    assert folder.sync() == "Nothing new."


@pytest.mark.parametrize(
    "when", ["00:30:00 GMT", "02:30:00 +0200", "02:30:00 CEST", "01:30:00 CET", "11:00:00 ACDT"]
)
def test_a_date_is_read_in_the_zone_that_it_names(when):
    item = f"<item><title>Tea</title><pubDate>Sun, 25 Oct 2026 {when}</pubDate></item>"
    [version] = read(f"<rss><channel>{item}</channel></rss>".encode())
    assert version.dated.isoformat() == "2026-10-25T00:30:00+00:00"

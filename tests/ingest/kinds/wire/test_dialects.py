"""How agencies and sites really write the formats, in words of our own."""

import json
from xml.sax.saxutils import escape

import pytest

from ingest.kinds.wire.formats import newsml
from tests.ingest.kinds.wire.test_reading import ATOM, read

NAMES = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
WRAPPED = "The quay is\nshut.\n    Work starts in\nJune.\n\n (Ends)"
NITF = """<nitf><body><body.head><hedline><hl1>Quay<br/>shut</hl1></hedline>
<byline>By<person>Staff</person></byline><abstract><p>A.</p><p>B.</p></abstract></body.head>
<body.content><hl2>Cracks</hl2><p>It is shut.</p><note type="npa"><p>Ring the desk.</p></note>
</body.content><body.end><tagline>Ends</tagline></body.end></body></nitf>"""
NITF_AS_HTML = "<h2>Cracks</h2><p>It is shut.</p><p>Ends</p>"


def rss(item):
    feed = f"<rss version='2.0' {NAMES}><channel><item><guid>a</guid>{item}</item></channel></rss>"
    return read(feed.encode())[0]


def news_item(content, meta="<headline>Quay</headline>"):
    inner = f"<contentMeta>{meta}</contentMeta><contentSet>{content}</contentSet>"
    return read(f'<newsItem xmlns="{newsml.NAMESPACE}" guid="g">{inner}</newsItem>'.encode())[0]


def ninjs(**item):
    return read(json.dumps({"uri": "a", "headline": "Quay"} | item).encode())


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("The <select> element", "The <select> element"),
        (escape("The <select> element&#39;s <i>use</i>"), "The <select> element's use"),
        (escape("<Tides> &amp; x<y"), "<Tides> & x<y"),
        (escape('One<br/>two <img src="a.png">'), "One two"),
        ("B&B owners &notes", "B&B owners &notes"),
        ("<![CDATA[B&B owners]]>", "B&B owners"),
    ],
)
def test_a_title_loses_its_markup_and_none_of_its_words(written, title):
    assert rss(f"<title>{written}</title>").words.title == title


def test_names_lose_their_markup_and_addresses():
    name = escape('<a href="/desk">News &amp; Sport</a>')
    version = rss(
        f"<title>Quay</title><author>desk@coastal.example</author><dc:creator>{name}</dc:creator>"
        "<category><![CDATA[Arts &amp; Crafts]]></category>"
    )
    assert (version.words.byline, version.section) == ("News & Sport", "Arts & Crafts")


def test_a_pictures_title_is_not_the_items():
    assert rss("<title>Quay</title><image><title>Logo</title></image>").words.title == "Quay"


def test_a_plain_description_keeps_its_words_and_paragraphs():
    version = rss("<description>Use &lt;select>\nhere.\n\nOr not.</description>")
    assert version.words.body == "<p>Use &lt;select&gt;\nhere.</p><p>Or not.</p>"


def test_a_feeds_item_is_embargoed_until_it_is_valid_and_withheld_as_a_draft():
    valid = "<dcterms:valid>start=2099-01-01T06:00:00Z; scheme=W3C-DTF</dcterms:valid>"
    assert rss(f"<title>Quay</title>{valid}").embargo.isoformat() == "2099-01-01T06:00:00+00:00"
    draft = '<app:control xmlns:app="http://www.w3.org/2007/app"><app:draft>yes</app:draft>'
    entry = f"<entry><id>a</id><title>Quay</title>{draft}</app:control></entry>"
    assert read(ATOM.format(entry).encode())[0].status == "withheld"


@pytest.mark.parametrize(
    "content",
    [
        f"<inlineData>{WRAPPED}</inlineData>",
        f'<inlineData contenttype="text/plain"><![CDATA[<p>{WRAPPED}</p>]]></inlineData>',
        f"<inlineXML><html><body><p>{WRAPPED}</p></body></html></inlineXML>",
        f"<inlineXML><![CDATA[<p>{WRAPPED}</p>]]></inlineXML>",
    ],
)
def test_indents_part_the_paragraphs_of_wrapped_text(content):
    body = news_item(content).words.body.replace("\n", " ")
    assert body == "<p>The quay is shut.</p><p>Work starts in June.</p><p>(Ends)</p>"


def test_nitfs_words_stay_apart_and_its_advisory_is_for_editors():
    version = news_item(f"<inlineXML>{NITF}</inlineXML>", meta="")
    words = version.words
    assert (words.title, words.byline, words.summary) == ("Quay shut", "By Staff", "A. B.")
    assert (words.body.replace("\n", ""), version.notes) == (NITF_AS_HTML, "Ring the desk.")
    assert ninjs(body_nitf=NITF)[0].words.body.replace("\n", "") == NITF_AS_HTML


def test_what_an_agency_keeps_for_its_own_use_does_not_reach_readers():
    version = news_item(
        "<inlineXML><html><body><header><ul><li>Ports</li></ul><h1>Quay</h1></header>"
        '<p>It is shut.</p><section class="notepad">Ring the desk.</section></body></html>'
        "</inlineXML>",
        "<headline>Quay</headline><creator><name>night.desk</name></creator>"
        '<description role="d:note">Check.</description>'
        '<description role="d:caption">PORT/QUAY:Quay</description>'
        '<subject type="cpnat:geoArea"><name>Norway</name></subject>'
        "<subject><name>Shipping</name></subject>",
    )
    words = version.words
    assert (words.body, words.summary, words.byline) == ("<p>It is shut.</p>", "It is shut.", "")
    assert (version.section, version.notes) == ("Shipping", "Check.\nRing the desk.")


@pytest.mark.parametrize(
    "other",
    [
        {"role": "ownnitf", "contentType": "application/xml", "value": "<HEAD>No</HEAD>"},
        {"role": "teaser", "contentType": "text/html", "value": "No"},
    ],
)
def test_the_whole_story_in_html_is_the_best_body(other):
    [version] = ninjs(bodies=[other, {"role": "html5", "value": "<p>Yes</p>"}])
    assert version.words.body == "<p>Yes</p>"


def test_a_list_may_be_called_item_and_terms_may_be_a_list():
    items = [{"uri": "a", "headline": "Quay", "usageterms": ["No sales.", "No archive."]}]
    [version] = read(json.dumps({"total": 1, "item": items}).encode())
    assert version.notes == "No sales.\nNo archive."


@pytest.mark.parametrize(
    ("package", "story", "status"),
    [
        ("canceled", {"pubstatus": "usable", "body_text": "Shut."}, "killed"),
        ("withheld", {"pubstatus": "usable", "body_text": "Shut."}, "withheld"),
        ("usable", {"pubstatus": "canceled"}, "killed"),
    ],
)
def test_a_story_in_a_package_has_the_stricter_status_and_the_later_embargo(package, story, status):
    story = {"uri": "b", "type": "Text", "embargoed": "2020-01-01T00:00:00Z"} | story
    version, *_ = ninjs(
        type="composite", pubstatus=package, embargoed="2099-01-01T00:00Z", associations=[story]
    )
    assert (version.id, version.status, version.embargo.year) == ("b", status, 2099)


def test_a_packages_kill_spares_a_story_that_it_only_points_to():
    found = ninjs(
        type="composite", pubstatus="canceled", associations=[{"uri": "b", "type": "text"}]
    )
    assert [each.id for each in found] == ["a"]


def test_a_stray_space_joins_no_paragraphs_that_have_a_line_each():
    line = "The quay is shut. " * 9
    assert ninjs(body_text=f"{line}\n{line}\n {line}")[0].words.body.count("<p>") == 3

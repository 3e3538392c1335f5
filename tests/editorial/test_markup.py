from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editorial import markup
from editorial.errors import Refused

OFFER = '<a href="https://shop.example/a?x=1&amp;y=2" rel="sponsored noopener">Shop</a>'
PIECES = st.sampled_from(
    [
        *("<h1>", "</h1>", "<a>", "</a>", "<table><td>", "<svg>", "<math>", "<script>", "<!--"),
        *('<a href="javascript:x()">', '<a href="https://a.example/\'><h1>&quot;">', OFFER),
        *('<img src="https://a.example/i" onerror=x()>', '<p style="color:red" title="<h1>">'),
        *("[a](javascript:x)", "[a](//a.example)", "[a](/\\a.example)", "![a](https://a.example)"),
        *("<https://a.example>", "# ", "\n", "\n\n", '"', ">", "\x00", "words", "\ud800"),
    ]
)


def elements(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@pytest.mark.parametrize("convert", [markup.from_html, markup.from_markdown])
@given(text=st.lists(PIECES, max_size=20).map("".join))
def test_nothing_runs_loads_or_competes_with_the_headline(convert, text):
    for tag, attributes in elements(convert(text, sponsored=True)):
        assert tag in markup.TAGS - {"h1"}
        assert set(attributes) <= {"href", "rel"}
        if "href" in attributes:
            assert attributes["href"].startswith(("https://", "/%5C"))
            assert attributes["rel"] == "sponsored noopener"


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("# Part", "<h2>Part</h2>"),
        ("<b>as typed</b>", "<p>&lt;b&gt;as typed&lt;/b&gt;</p>"),
        ("![A quay](https://a.example/quay.png)", "<p>A quay</p>"),
        ("[Write](mailto:a@b.example)", '<p><a href="mailto:a@b.example">Write</a></p>'),
        ("[Notices](/corrections/)", '<p><a href="/corrections/">Notices</a></p>'),
        ("[Files](ftp://a.example/)", "<p>Files</p>"),
    ],
)
def test_markdown_keeps_the_words_of_what_it_will_not_show(typed, shown):
    assert markup.from_markdown(typed) == shown


def test_an_offer_stays_marked_from_html_through_a_markdown_edit():
    body = markup.from_html(f"<p>{OFFER}</p>".replace("sponsored noopener", "Sponsored nofollow"))
    assert body == f"<p>{OFFER}</p>"
    edited = markup.from_markdown(
        "[Shop](http://shop.example/a?z=3) [News](https://news.example/)",
        offers=markup.offer_links(body),
    )
    assert markup.offer_links(edited) == {"http://shop.example/a?z=3"}


def test_only_a_heading_that_repeats_the_title_is_dropped():
    title = "Fish & chips"
    assert markup.from_html("<h1>Fish &amp; <i>Chips</i></h1><p>a</p>", title=title) == "<p>a</p>"
    assert markup.from_html("<h1>Other</h1>", title=title) == "<h2>Other</h2>"
    assert markup.without_headline("# Fish & *chips*\r\n\r\na", title) == "a"
    assert markup.without_headline("# Other\n\na", title) == "# Other\n\na"


@pytest.mark.parametrize("html", ["<div></span>" * 201, "a" * 1_000_001], ids=["deep", "long"])
def test_html_past_the_limits_is_refused(html):
    with pytest.raises(Refused):
        markup.from_html(html)


@pytest.mark.parametrize(
    ("cause", "typed"),
    [
        ("longer than", "a" * 200_001),
        ("deep", ">" * 41 + "words"),
        ("deep", "- " * 21 + "words"),
        ("brackets", "[" * 10_001),
        ("table cells", ("|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 250 + "\n") * 100),
        ("links add up", "[a]: https://a.example/" + "x" * 1000 + "\n\n" + "[a] " * 1000),
    ],
    ids=lambda value: value[:12],
)
def test_markdown_that_would_swell_or_lose_words_is_refused(cause, typed):
    with pytest.raises(Refused, match=cause):
        markup.from_markdown(typed)


def test_words_at_the_deepest_allowed_are_kept():
    assert "words" in markup.from_markdown(">" * 40 + "words")


def test_blocks_that_are_dropped_keep_their_words_apart():
    html = "<section><h1>T</h1><div>One</div><div class=x>Two</div>Three<p>Four</p></section>"
    assert markup.from_html(html, title="T") == "<p>One</p><p>Two</p><p>Three</p><p>Four</p>"

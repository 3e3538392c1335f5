"""Markdown and outside HTML, made safe to show: nothing in it runs, and nothing in it loads."""

import re
from collections import Counter
from collections.abc import Collection
from html import escape, unescape

import nh3
from markdown_it import MarkdownIt
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.rules_block import StateBlock

from editorial.errors import Refused
from editorial.words import printable

LONGEST_MARKDOWN = 200_000
LONGEST_HTML = 1_000_000
DEEPEST_HTML = 200
DEEPEST_MARKDOWN = 40
MOST_BRACKETS = 10_000
MOST_ELEMENTS = 50_000
SPONSORED = "sponsored noopener"

TAGS = {
    *("p", "br", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "code"),
    *("a", "em", "strong", "i", "b", "s", "del", "ins", "sub", "sup", "small", "cite", "q"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "thead", "tbody", "tr", "th", "td"),
}
# These become paragraphs. Dropping them would run their words together.
BLOCKS = {"div", "section", "article", "aside", "header", "footer", "main", "nav", "address"}
BLOCKS |= {"figure", "figcaption", "details", "summary", "center", "fieldset", "legend"}
NEVER_CLOSED = {"br", "hr", "img", "p", "li", "dt", "dd", "tr", "th", "td", "wbr", "meta"}

_ADDRESS = re.compile(r"https?://[^/]|mailto:.", re.IGNORECASE)
_OWN_PATH = re.compile(r"/(?!/)")
_ANY_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
# These read only the sanitiser's output, whose spelling is fixed.
_LINK = re.compile(r"<a( [^>]*)?>(.*?)</a>", re.DOTALL)
_ATTRIBUTE = re.compile(r' (\w+)="([^"]*)"')
_BLOCK = re.compile(f"</?({'|'.join(BLOCKS)})>")
_EMPTY = re.compile(r"<p>\s*</p>")
_HEADLINE = re.compile(r"\A<h1>(.*?)</h1>\s*", re.DOTALL)


def _check_growth(state: StateBlock, *_: object) -> bool:
    """Short table rows are padded out, and past its own depth the parser drops words in silence."""
    if state.level > DEEPEST_MARKDOWN:
        raise Refused(f"The text nests its lists or quotes more than {DEEPEST_MARKDOWN} deep.")
    if len(state.tokens) >= 3 * MOST_ELEMENTS:  # An opening, the content and a closing.
        raise Refused(f"The text has more than {MOST_ELEMENTS:,} paragraphs and table cells.")
    return False


# Tables and strikethrough; typed HTML stays text.
_markdown = MarkdownIt("js-default", {"maxNesting": DEEPEST_MARKDOWN + 3})
_markdown.block.ruler.before("table", "growth", _check_growth)
_markdown.add_render_rule(
    "image", lambda self, tokens, index, options, env: escape(tokens[index].content)
)


def from_markdown(markdown: str, *, sponsored: bool = False, offers: Collection[str] = ()) -> str:
    """Marks every link of a `sponsored` text, and otherwise the links to these `offers`."""
    return _finish(_sanitise(_render(markdown), own_paths=True), sponsored, offers)


def from_html(html: str, *, title: str = "", sponsored: bool = False) -> str:
    """Keeps links marked as sponsored, and drops an opening `h1` that repeats the `title`."""
    blocks = _sanitise(printable(html), own_paths=False, tags=TAGS | BLOCKS)
    clean = _EMPTY.sub("", _sanitise(_BLOCK.sub("<p>", blocks), own_paths=False)).strip()
    if (headline := _HEADLINE.match(clean)) and _same_words(headline[1], title):
        clean = clean[headline.end() :]
    return _finish(clean, sponsored, offer_links(clean))


def without_headline(markdown: str, title: str) -> str:
    """The page sets the title itself, so an opening `# Title` would show it twice."""
    first, _, rest = markdown.lstrip().partition("\n")
    repeats = first.startswith("# ") and _same_words(_render(first), title)
    return rest.lstrip("\r\n") if repeats else markdown


def offer_links(safe_html: str) -> set[str]:
    """Where its sponsored links lead."""
    links = (_attributes(link) for link in _LINK.finditer(safe_html))
    return {
        link["href"]
        for link in links
        if "href" in link and "sponsored" in link.get("rel", "").split()
    }


def _render(markdown: str) -> str:
    if len(markdown) > LONGEST_MARKDOWN:
        raise Refused(f"The text is longer than {LONGEST_MARKDOWN:,} characters.")
    if markdown.count("[") > MOST_BRACKETS:
        raise Refused(f"The text has more than {MOST_BRACKETS:,} square brackets.")
    tokens = _markdown.parse(printable(markdown))
    # One long address can be cited by reference thousands of times.
    inline = (child for token in tokens for child in token.children or ())
    if sum(len(str(value)) for child in inline for value in child.attrs.values()) > LONGEST_HTML:
        raise Refused(f"The text's links add up to more than {LONGEST_HTML:,} characters.")
    return str(_markdown.renderer.render(tokens, _markdown.options, {}))


def _sanitise(html: str, *, own_paths: bool, tags: set[str] = TAGS) -> str:
    def vet(tag: str, name: str, value: str) -> str | None:
        if name == "rel":
            return SPONSORED if "sponsored" in value.lower().split() else None
        if name == "href":
            address = normalizeLink(value.strip())
            allowed = _ADDRESS.match(address) or (own_paths and _OWN_PATH.match(address))
            return address if allowed else None
        return value if re.fullmatch("[0-9]{1,4}", value) else None

    _require_modest(html)
    spans = {"colspan", "rowspan"}
    return nh3.clean(
        html,
        tags=tags,
        clean_content_tags={"script", "style", "title", "iframe", "noscript", "svg", "template"},
        attributes={"*": set(), "a": {"href", "rel"}, "ol": {"start"}, "td": spans, "th": spans},
        attribute_filter=vet,
        url_schemes={"http", "https", "mailto"},
        link_rel=None,
    ).strip()


def _require_modest(html: str) -> None:
    """An HTML parser's time grows with the square of the nesting."""
    if len(html) > LONGEST_HTML:
        raise Refused(f"The text is longer than {LONGEST_HTML:,} characters as HTML.")
    unclosed: Counter[str] = Counter()
    depth = 0
    for closing, name in _ANY_TAG.findall(html.lower()):
        if name not in NEVER_CLOSED and (unclosed[name] or not closing):
            step = -1 if closing else 1
            unclosed[name] += step
            depth += step
            if depth > DEEPEST_HTML:
                raise Refused(f"The text nests its elements more than {DEEPEST_HTML} deep.")


def _finish(clean: str, sponsored: bool, offers: Collection[str]) -> str:
    paid = {_destination(offer) for offer in offers}

    def mark(link: re.Match[str]) -> str:
        if not (address := _attributes(link).get("href")):
            return link[2]
        rel = f' rel="{SPONSORED}"' if sponsored or _destination(address) in paid else ""
        return f'<a href="{escape(address)}"{rel}>{link[2]}</a>'

    return re.sub("<(/?)h1>", r"<\1h2>", _LINK.sub(mark, clean))


def _attributes(link: re.Match[str]) -> dict[str, str]:
    return {name: unescape(value) for name, value in _ATTRIBUTE.findall(link[1] or "")}


def _destination(address: str) -> str:
    """An offer with another scheme or tracking code is still that offer."""
    return re.sub("^https?://|[?#].*", "", address.lower()).rstrip("/")


def _same_words(html: str, text: str) -> bool:
    return unescape(nh3.clean(html, tags=set())).casefold().split() == text.casefold().split()

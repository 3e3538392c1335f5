"""Whether a page shows a manuscript's words, in any theme and language.

An element marked `data-words="FIELD"` must show that field and nothing else. A theme need mark
none, but the headline and the whole text must then be somewhere on the page, unbroken.
"""

from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from editorial.public import bylines

NOT_SHOWN = "script, style, template, [hidden]"
NAMES = {"title": "headline", "body": "text", "image": "picture"}


def differences(html: bytes, words: dict[str, Any]) -> Iterator[str]:
    """The parts of the manuscript that the page does not show as they are."""
    page, body = _parse(html), _parse(f"<body>{words.get('body', '')}".encode())
    marked = [(node.attributes["data-words"] or "", node) for node in page.css("[data-words]")]
    for field, node in marked:
        if not _shows_only(node, field, words, body):
            yield NAMES.get(field) or (field if field.isidentifier() else "words")
    fields = {field for field, _ in marked}
    if "title" not in fields and _one_line(words.get("title", "")) not in _one_line(page.text()):
        yield NAMES["title"]
    if "body" not in fields and not all(map(str.__contains__, _content(page), _content(body))):
        yield NAMES["body"]


def _shows_only(node: LexborNode, field: str, words: dict[str, Any], body: LexborNode) -> bool:
    if field == "body":
        return _content(node) == _content(body)
    shown = _one_line(node.text())
    if field == "image":
        return "image" not in words or _is_lead_picture(node, words)
    if field == "byline":
        return _is_byline(shown, words)
    return shown == _one_line(words.get(field, ""))


def _is_byline(shown: str, words: dict[str, Any]) -> bool:
    """The authors whom it leaves out come first, joined in the site's language."""
    byline = _one_line(words.get("byline", ""))
    names = [bylines.shown_name(_one_line(name)) for name in words.get("authors", [])]
    if not (missing := bylines.left_out(byline, names)):
        return shown == byline
    return shown.endswith(byline) and all(name in shown.removesuffix(byline) for name in missing)


def _is_lead_picture(figure: LexborNode, words: dict[str, Any]) -> bool:
    """A feed's article has none of its own, though an editor may have given it one."""
    caption = _one_line(f"{words.get('image_caption', '')} {words.get('image_credit', '')}")
    if len(images := figure.css("img")) != 1:
        return False
    given = {name: value or "" for name, value in images[0].attributes.items()}
    addresses = [given.get("src", ""), *filter(None, given.get("srcset", "").split(","))]
    return (
        all(f"/{words['image']}/" in address for address in addresses)
        and _one_line(given.get("alt", "")) == _one_line(words.get("image_alt", ""))
        and _one_line(figure.text(separator=" ")) == caption
    )


def _content(node: LexborNode) -> tuple[str, str]:
    """Its words, then where its links lead and which pictures it has. Each part ends in a space."""
    targets = (
        repr([each.attributes.get(name) for name in ("href", "src", "srcset", "alt")])
        for each in node.css("a[href], img")
    )
    words = node.text(separator=" ").split()
    return " ".join(["", *words, ""]), " ".join(["", *targets, ""])


def _parse(html: bytes) -> LexborNode:
    page = LexborHTMLParser(html)
    for node in reversed(page.css(NOT_SHOWN)):
        node.decompose()
    return page.body or _parse(b"")


def _one_line(text: object) -> str:
    return " ".join(str(text).split())

"""Markdown to edit, for text that came only as HTML. It keeps words, headings, lists and links."""

import re
from html.parser import HTMLParser

OPENINGS = {
    **{f"h{level}": f"\n\n{'#' * level} " for level in range(2, 7)},
    **dict.fromkeys(["p", "br", "hr", "pre", "blockquote", "tr", "dt", "dd"], "\n\n"),
    **dict.fromkeys(["th", "td"], " "),
    "li": "\n- ",
    "a": "[",
}
BLOCKS = {"ul", "ol", "table", *OPENINGS} - {"li", "th", "td", "a"}


def convert(safe_html: str) -> str:
    writer = _MarkdownWriter()
    writer.feed(safe_html)
    writer.close()
    lines = (line.strip() for line in "".join(writer.pieces).split("\n"))
    return re.sub("\n{3,}", "\n\n", "\n".join(lines)).strip()


class _MarkdownWriter(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.address: str | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.pieces.append(OPENINGS.get(tag, ""))
        self.address = dict(attrs).get("href", self.address)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self.pieces.append(f"](<{self.address}>)")
        elif tag in BLOCKS:
            self.pieces.append("\n\n")

    def handle_data(self, data: str) -> None:
        self.pieces.append(re.sub(r"[\\`*_\[\]#~]", r"\\\g<0>", re.sub(r"\s+", " ", data)))

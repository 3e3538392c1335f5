"""Walks parsed HTML, and writes its headings, paragraphs, lists, quotes and tables."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from selectolax.lexbor import LexborHTMLParser, LexborNode

from editorial.errors import Refused
from editorial.manuscripts import cards, links, markup
from editorial.manuscripts.html_to_markdown import dialects, inline, tables
from editorial.manuscripts.html_to_markdown.inline import (
    BOLD,
    CODE,
    FOOTNOTE,
    ITALIC,
    STRUCK,
    TextRun,
)
from editorial.manuscripts.words import one_line, printable

DEEPEST = 100  # Each level takes several of Python's thousand frames.
HEADINGS = {f"h{level}": level for level in range(1, 7)}
MARKS = {
    **dict.fromkeys(["b", "strong", "dt"], BOLD),
    **dict.fromkeys(["i", "em", "cite", "dfn", "var"], ITALIC),
    **dict.fromkeys(["s", "del", "strike"], STRUCK),
    **dict.fromkeys(["code", "kbd", "samp", "tt"], CODE),
}
PLAYERS = {"iframe", "video", "audio", "embed", "object"}
BLOCKS = {
    *("p", "hr", "pre", "blockquote", "ul", "ol", "li", "dl", "dt", "dd", "img", "form"),
    *("table", "caption", "tr", "td", "th", *HEADINGS, *PLAYERS, *markup.BLOCKS),
}
UNSEEN = {"style", "title", "template", "noscript", "svg", "button", "xml", "rp", "-comment"}
INTERACTIVE = {"script", "input", "select", "textarea", "canvas"}
# Classes of a picture that stands for the character in its alt text.
EMOJI = {"emoji", "wp-smiley"}
RAISED_AND_LOWERED = {"sup": "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻", "sub": "₀₁₂₃₄₅₆₇₈₉₊₋₋₋"}
FIGURES = "0123456789+-\N{MINUS SIGN}\N{EN DASH}"

_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SPACES = re.compile(r"[\t\n\r ]{2,}|[\t\n\r]")
_STYLE = re.compile(r"(?:^|;)\s*(font-weight|font-style|text-decoration|display)[\w-]*\s*:([^;]*)")
_SHIFTED = re.compile(r"vertical-align\s*:\s*(sup|sub)")
_HEAVY = re.compile(r"bold|[6-9]00")
_PULL_QUOTE = re.compile(r"pull-?quote|kg-blockquote-alt")
_ITEM = re.compile(r"(?:-|1\.) ")


class FoundImage(Struct, frozen=True):
    address: str
    alt: str = ""
    caption: str = ""  # Plain words.
    link: str = ""  # Where a click on it led, which is often the picture at full size.


def convert(
    html: str,
    *,
    pictures: Callable[[list[FoundImage]], str] = lambda images: "",
    address: Callable[[str], str] = lambda written: written,
    dropped: Callable[[str], object] = lambda tag: None,
) -> str:
    """Any HTML, as Markdown with the same words, structure, emphasis and links.

    `pictures` gives the Markdown for an image, or for the several of a gallery. If it gives none,
    their captions stay as text. `address` may rewrite where each link and embed leads. `dropped`
    is told the tag of each script, form field, or embed that has no usable address.
    """
    markup.require_within_limits(_COMMENT.sub("", html))
    page = LexborHTMLParser(printable(html.replace("\f", " ")))
    dialects.as_plain_html(page, html)
    return printable(_Writer(page, pictures, address, dropped).write())


class _Writer:
    def __init__(
        self,
        page: LexborHTMLParser,
        pictures: Callable[[list[FoundImage]], str],
        address: Callable[[str], str],
        dropped: Callable[[str], object],
    ) -> None:
        self.page, self.pictures, self.address, self.dropped = page, pictures, address, dropped
        self.note_numbers, self.notes = dialects.footnotes(page)
        self.note_ids = {note.mem_id for note in self.notes}
        self.blocks: list[str] = []
        self.lines: list[list[TextRun]] = [[]]  # Of the paragraph that is being read.
        self.lifted: list[str] | None = None  # Pictures and cards that a heading or cell held.
        self.ignored_marks = 0
        self.in_note = False
        self.depth = 0

    def write(self) -> str:
        blocks = self._blocks_of(self.page.body, 0, "") if self.page.body else []
        if self.notes and blocks[-1:] == ["---"]:
            blocks.pop()  # The rule above the notes.
        self.in_note = True
        for number, note in enumerate(self.notes, 1):
            text = "\n\n".join(self._blocks_of(note, 0, ""))
            blocks.append(f"[^{number}]: {_indented(text, 4)}")
        return "\n\n".join(blocks)

    def _children(self, parent: LexborNode, marks: int, link: str) -> None:
        for node in parent.iter(include_text=True):
            self._node(node, marks, link)

    def _node(self, node: LexborNode, marks: int, link: str) -> None:
        tag = node.tag or "-comment"
        if tag == "-text":
            self._text(node.text_content or "", marks, link)
        elif tag in INTERACTIVE:
            self.dropped(tag)
        elif tag not in UNSEEN or (tag == "button" and _is_in_heading(node)):
            self.depth += 1
            if self.depth > DEEPEST:
                raise Refused(f"The text nests its elements more than {DEEPEST} deep.")
            self._element(node, tag, marks, link)
            self.depth -= 1

    def _text(self, text: str, marks: int, link: str) -> None:
        if text.isspace():
            text = " "
        elif "\n" in text or "  " in text or "\t" in text or "\r" in text:
            text = _SPACES.sub(" ", text)
        line = self.lines[-1]
        if not line or line[-1].text.endswith(" "):
            text = text.lstrip(" ")
        if text:
            line.append(TextRun(text, marks & ~self.ignored_marks, link))

    def _element(self, node: LexborNode, tag: str, marks: int, link: str) -> None:
        attributes = node.attributes
        style = attributes.get("style") or ""
        styled = _styled(marks | MARKS.get(tag, 0), style)
        if styled is None or "hidden" in attributes:
            return
        if attributes.get("aria-hidden") == "true" and node.parent and node.parent.tag == "button":
            return  # Its icon.
        if tag == "img" and EMOJI & {*(attributes.get("class") or "").split()}:
            self._text(attributes.get("alt") or "", styled, link)
        elif tag in BLOCKS:
            if node.mem_id not in self.note_ids:
                self._end_paragraph()
                self._block(node, tag, attributes, styled, link)
                self._end_paragraph()
        elif tag == "br":
            self.lines.append([])
        elif tag == "a":
            self._link(node, (attributes.get("href") or "").strip(), styled)
        elif (shift := _shift(tag, style)) and _is_only_a_number(node):
            figures = str.maketrans(FIGURES, RAISED_AND_LOWERED[shift])
            self._text(node.text().translate(figures), styled, link)
        elif tag == "q":
            self._text("“", styled, link)
            self._children(node, styled, link)
            self._text("”", styled, link)
        else:
            self._children(node, styled, link)

    def _link(self, node: LexborNode, written: str, marks: int) -> None:
        if not written.startswith("#"):
            whole = written and links.address(self.address(written), own_paths=True)
            self._children(node, marks, whole or "")
        elif written in self.note_numbers:
            self.lines[-1].append(TextRun(f"[^{self.note_numbers[written]}]", FOOTNOTE))
        elif not (self.in_note and len(node.text().strip()) <= 5):  # Else it only leads back.
            self._children(node, marks, "")

    def _block(
        self, node: LexborNode, tag: str, attributes: dict[str, str | None], marks: int, link: str
    ) -> None:
        classes = (attributes.get("class") or "").split()
        if classes and (embedded := dialects.embedded_address(node, classes)):
            title = node.css_first(".kg-bookmark-title")
            self._card(tag, embedded, title.text() if title else "")
            self._captions(node)
        elif tag in PLAYERS:
            source = node.css_first("[src], [data-src], [data]") or node
            given = (source.attrs.get(name) for name in ("data-src", "src", "data"))
            self._card(tag, next(filter(None, given), ""), attributes.get("title") or "")
        elif tag == "img":
            self._stand_alone(self.pictures([_found(node, "")]))
        elif _is_figure(node, tag, classes):
            self._figure(node, marks)
        elif self.lifted is not None:  # A heading or a cell holds one line, with no structure.
            self._children(node, marks, link)
        elif level := _heading_level(tag, attributes, classes):
            with self._one_line():
                if words := self._line_of(node, True, marks, link):
                    self.blocks.append("#" * max(level, 2) + " " + re.sub("#$", r"\\#", words))
        elif tag in ("ul", "ol"):
            self._list(node, tag, marks, link)
        elif tag == "blockquote":
            self._quote(node, classes, marks, link)
        elif tag == "table" and tables.holds_data(node):
            self._captions(node)
            with self._one_line():
                table = tables.write(
                    node, lambda cell, head: self._line_of(cell, head, marks, link)
                )
                self.blocks += filter(None, [table])
        elif tag == "pre":
            self._preformatted(node)
        elif tag == "hr":
            self.blocks.append("---")
        else:
            self._children(node, marks, link)

    def _end_paragraph(self) -> None:
        if self.lines == [[]]:
            return
        lines = [inline.write(runs) for runs in self.lines]
        self.lines = [[]]
        if self.lifted is not None:
            self.blocks += filter(None, lines)
            return
        for paragraph in "\n".join(map(inline.as_paragraph, lines)).split("\n\n"):
            if paragraph := paragraph.strip():
                self.blocks.append(paragraph.replace("\n", "\\\n"))

    def _blocks_of(self, node: LexborNode, marks: int, link: str) -> list[str]:
        outer, self.blocks = self.blocks, []
        self._children(node, marks, link)
        self._end_paragraph()
        inner, self.blocks = self.blocks, outer
        return inner

    @contextmanager
    def _one_line(self) -> Iterator[None]:
        self.lifted = []
        yield
        self.blocks += self.lifted
        self.lifted = None

    def _line_of(self, node: LexborNode, is_heading: bool, marks: int, link: str) -> str:
        self.ignored_marks = BOLD if is_heading else 0
        line = " ".join(self._blocks_of(node, marks, link))
        self.ignored_marks = 0
        return line

    def _stand_alone(self, markdown: str) -> None:
        if markdown:
            (self.blocks if self.lifted is None else self.lifted).append(markdown)

    def _card(self, tag: str, written: str, title: str) -> None:
        if card := written and inline.card(self.address(written.strip()), title):
            self._stand_alone(card)
        else:
            self.dropped(tag)

    def _captions(self, node: LexborNode) -> None:
        for child in node.iter():
            if child.tag in ("caption", "figcaption"):
                self.blocks += self._blocks_of(child, 0, "")

    def _figure(self, node: LexborNode, marks: int) -> None:
        """What is left once the pictures have taken their captions stays as text."""
        images = node.css("img")
        captions = [_caption_of(image, node, alone=len(images) == 1) for image in images]
        found = [
            _found(image, _words_of(caption) if caption else "")
            for image, caption in zip(images, captions, strict=True)
        ]
        markdown = self.pictures(found)
        self._stand_alone(markdown)
        taken = [*images, *filter(None, captions)] if markdown else images
        for each in {each.mem_id: each for each in taken}.values():
            each.decompose(recursive=False)
        self._children(node, marks, "")

    def _list(self, node: LexborNode, tag: str, marks: int, link: str) -> None:
        items: list[list[str]] = []
        for child in node.iter(include_text=True):
            outer, self.blocks = self.blocks, []
            self._node(child, marks, link)
            self._end_paragraph()
            blocks, self.blocks = self.blocks, outer
            if items and child.tag in ("ul", "ol"):  # Google Docs nests a list beside its item.
                items[-1] += blocks
            elif blocks:
                items.append(blocks)
        start = node.attrs.sget("start")
        first = int(start) if re.fullmatch("[0-9]{1,4}", start) else 1
        written = []
        for number, (text, *rest) in enumerate(items, first):
            for block in rest:
                text += ("\n" if _ITEM.match(block) else "\n\n") + block
            bullet = f"{number}. " if tag == "ol" else "- "
            written.append(bullet + _indented("***" if text == "---" else text, len(bullet)))
        self.blocks += filter(None, ["\n".join(written)])

    def _quote(self, node: LexborNode, classes: list[str], marks: int, link: str) -> None:
        if (last := node.last_child) and last.tag == "cite":  # Themes give it a line of its own.
            last.insert_before(" ")
        if text := "\n\n".join(self._blocks_of(node, marks, link)):
            around = node.parent.attrs.sget("class") if node.parent else ""
            if _PULL_QUOTE.search(" ".join([*classes, around])):
                text = f"{cards.PULL_QUOTE}\n{text}"
            self.blocks.append("\n".join(f"> {line}".rstrip() for line in text.split("\n")))
        if post := dialects.quoted_post(node, classes):
            self._card("blockquote", post, "")

    def _preformatted(self, node: LexborNode) -> None:
        for line_break in node.css("br"):
            line_break.replace_with("\n")
        if (code := node.text().strip("\n")).strip():
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            self.blocks.append(f"{fence}\n{code}\n{fence}")


def _styled(marks: int, style: str) -> int | None:
    """The marks once an element's style has had its say, or None if the style hides it."""
    for name, value in _STYLE.findall(style.lower()) if style else ():
        if name == "font-weight" and "inherit" not in value:
            marks = marks | BOLD if _HEAVY.search(value) else marks & ~BOLD
        elif name == "font-style" and "inherit" not in value:
            marks = marks & ~ITALIC if "normal" in value else marks | ITALIC
        elif "line-through" in value:
            marks |= STRUCK
        elif name == "display" and "none" in value:
            return None
    return marks


def _heading_level(tag: str, attributes: dict[str, str | None], classes: list[str]) -> int:
    if attributes.get("role") == "heading":
        return HEADINGS.get(f"h{attributes.get('aria-level')}", 2)
    return 1 if "MsoTitle" in classes else HEADINGS.get(tag, 0)


def _shift(tag: str, style: str) -> str:
    """Whether it is raised or lowered, as a tag. Google Docs says so only in a style."""
    if tag in RAISED_AND_LOWERED:
        return tag
    found = _SHIFTED.search(style)
    return found[1] if found else ""


def _is_only_a_number(node: LexborNode) -> bool:
    number = node.text().strip()
    return bool(number) and {*number} <= {*FIGURES} and not node.css_first("a")


def _is_figure(node: LexborNode, tag: str, classes: list[str]) -> bool:
    named = tag == "figure" or {"wp-caption", "gallery", "wp-block-gallery"} & {*classes}
    return bool(named and node.css_first("img") and not node.css_first("table"))


def _caption_of(image: LexborNode, figure: LexborNode, *, alone: bool) -> LexborNode | None:
    """The nearest caption around an image that is about no other image."""
    around = image.parent
    while around and (alone or around.mem_id != figure.mem_id):
        if caption := around.css_first("figcaption, .wp-caption-text"):
            return caption if alone or len(around.css("img")) == 1 else None
        around = None if around.mem_id == figure.mem_id else around.parent
    return None


def _words_of(caption: LexborNode) -> str:
    for set_apart in caption.css('br, p, div, [class*="credit"]'):
        if set_apart.mem_id != caption.mem_id:
            set_apart.insert_before(" ")
    return caption.text()


def _is_in_heading(button: LexborNode) -> bool:
    """Then it folds a section away, and its words are the heading."""
    return bool(button.parent and button.parent.tag in HEADINGS)


def _found(image: LexborNode, caption: str) -> FoundImage:
    given = image.attrs
    link = image.parent.attrs.sget("href") if image.parent else ""
    address = given.sget("data-src") or given.sget("data-lazy-src") or given.sget("src")
    return FoundImage(address.strip(), one_line(given.sget("alt")), one_line(caption), link)


def _indented(text: str, width: int) -> str:
    """Every line but the first, and none that is empty."""
    return re.sub(r"\n(?=[^\n])", "\n" + " " * width, text)

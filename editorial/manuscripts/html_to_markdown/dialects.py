"""How Word, Google Docs and publishing systems spell lists, footnotes and embeds."""

import re
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

_WORD_LEVEL = re.compile(r"mso-list:\s*(l\d+)\s+level(\d)")
_NUMBERED = re.compile(r"\(?(?:(\d{1,4})[.)]?|\w{1,5}[.)]|[\d.]+)")
_NOTE_MARK = re.compile(r"\[?(\d{1,4}|[ivx]{1,6})\]?")


def restore_word_lists(page: LexborHTMLParser) -> None:
    """Word writes a list as paragraphs, each with its level in a style and its bullet as text."""
    items = {
        item.mem_id: (item, int(found[2]))
        for item in page.css('p[style*="mso-list"]')
        if (found := _WORD_LEVEL.search(item.attrs.sget("style")))
    }
    while items:
        first = items[next(iter(items))][0]
        node: LexborNode | None = first
        html, taken = [], []
        opened: list[tuple[int, str]] = []
        while node and (node.mem_id in items or not (node.is_element_node or node.text().strip())):
            if node.mem_id in items:
                level = items.pop(node.mem_id)[1]
                tag, start = _take_bullet(node)
                while opened and opened[-1][0] >= level and opened[-1] != (level, tag):
                    html.append(f"</{opened.pop()[1]}>")
                if (level, tag) not in opened:
                    opened.append((level, tag))
                    html.append(f'<{tag} start="{escape(start)}">')
                html.append(f"<li>{node.inner_html}")
                taken.append(node)
            node = node.next
        if parsed := LexborHTMLParser("".join(html)).body:
            for whole_list in list(parsed.iter()):
                first.insert_before(whole_list)
        for item in taken:
            item.decompose()


def _take_bullet(item: LexborNode) -> tuple[str, str]:
    """Which kind of list it belongs to, and its number."""
    bullet = item.css_first('span[style*="mso-list"][style*="Ignore"]')
    if not bullet:
        return "ul", ""
    numbered = _NUMBERED.fullmatch(bullet.text().strip())
    bullet.decompose()
    return ("ol", numbered[1] or "") if numbered else ("ul", "")


def footnotes(page: LexborHTMLParser) -> tuple[dict[str, int], list[LexborNode]]:
    """Each link that means a footnote, with its number, and the elements that hold the notes."""
    marks = [a for a in page.css('a[href^="#"]') if _NOTE_MARK.fullmatch(a.text().strip())]
    if not marks:
        return {}, []
    # Word names a link inside the note, and everyone else the item of a list.
    targets = {f"#{item.id}": item for item in page.css("li[id]")}
    for anchor in page.css('div > p > a[name^="_ftn"], div > p > a[name^="_edn"]'):
        if "ref" not in (name := anchor.attrs.sget("name")) and anchor.parent:
            targets[f"#{name}"] = anchor.parent.parent or anchor.parent
    cited = dict.fromkeys(href for a in marks if (href := a.attrs.sget("href")) in targets)
    return {href: place for place, href in enumerate(cited, 1)}, [targets[href] for href in cited]


def embedded_address(node: LexborNode, classes: list[str]) -> str:
    """What a quote or figure stands in for, where a script or a server would put a player."""
    attributes = node.attributes
    if "instagram-media" in classes or "tiktok-embed" in classes:
        given = attributes.get("data-instgrm-permalink") or attributes.get("cite")
        return given or _last_link(node)
    if "wp-block-embed__wrapper" in classes and node.text().strip().startswith("http"):
        return node.text().strip()
    return _last_link(node) if "kg-bookmark-card" in classes else ""


def quoted_post(node: LexborNode, classes: list[str]) -> str:
    """The address of the post whose words this quote holds."""
    return _last_link(node) if {"twitter-tweet", "bluesky-embed"} & {*classes} else ""


def _last_link(node: LexborNode) -> str:
    found = node.css("a.kg-bookmark-container") or node.css("a[href]")
    return found[-1].attrs.sget("href") if found else ""

"""Link cards and pull quotes in Markdown. A card is only a link: it loads nothing."""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

CARD = "card"  # As a link's title, it makes a card of any address.
PULL_QUOTE = "[!pullquote]"
CLASSES = {"p": {"link-card", "video"}, "blockquote": {"pull-quote"}}

VIDEO_SITES = {
    *("youtube.com", "youtu.be", "youtube-nocookie.com", "vimeo.com", "dailymotion.com", "dai.ly"),
    *("tiktok.com", "twitch.tv", "ted.com", "videopress.com", "wordpress.tv", "loom.com"),
    *("rumble.com", "fb.watch"),
}
SOCIAL_SITES = {
    *("x.com", "twitter.com", "bsky.app", "instagram.com", "facebook.com", "threads.net"),
    *("threads.com", "linkedin.com", "reddit.com", "t.me", "tumblr.com", "pinterest.com"),
    *("flickr.com", "soundcloud.com", "spotify.com", "mixcloud.com", "bandcamp.com"),
}

_ADDRESS = r"(?:https?://|www\.)[^\s<>]+"
_LONE_LINK = re.compile(
    rf"<?(?P<bare>{_ADDRESS})>?"
    rf'|\[(?:[^][\\]|\\.)*\]\(<?(?P<titled>{_ADDRESS})>?(?P<asked> "{CARD}")?\)',
    re.IGNORECASE,
)
_HOST = re.compile(r"(?:https?://)?(?:[^/?#\\]*@)?(?:www\.)?([^/?#:\\]*)")
_FEDIVERSE_POST = re.compile(r"https://[^/]+/@[\w@.-]+/\d+/?")  # On any Mastodon server.
_PLAYERS = {
    re.compile(r"youtube(?:-nocookie)?\.com/(?:embed|v)/(?!videoseries)([\w-]+)"): (
        "https://www.youtube.com/watch?v={}"
    ),
    re.compile(r"player\.vimeo\.com/video/(\d+)(?!.*\bh=)\b"): "https://vimeo.com/{}",
    re.compile(r"dailymotion\.com/embed/video/(\w+)"): "https://www.dailymotion.com/video/{}",
    re.compile(r"open\.spotify\.com/embed/(\w+/\w+)"): "https://open.spotify.com/{}",
}


def page_of(player: str) -> str:
    """The address for people, given the one for a frame."""
    pages = (
        page.format(found[1]) for shape, page in _PLAYERS.items() if (found := shape.search(player))
    )
    return next(pages, player)


def is_video_or_social(address: str) -> bool:
    known = _site(address) in VIDEO_SITES or _site(address) in SOCIAL_SITES
    return known or bool(_FEDIVERSE_POST.fullmatch(address))


def plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("paragraph", "card", _read_card, {"alt": ["paragraph"]})
    parser.core.ruler.after("block", "pull_quotes", _mark_pull_quotes)
    parser.core.ruler.push("cards", _fill_cards)
    parser.add_render_rule("card_site", _render_site)


def _host(address: str) -> str:
    found = _HOST.match(address.lower())
    return found[1] if found else ""


def _site(address: str) -> str:
    return ".".join(_host(address).split(".")[-2:])


def _read_card(state: StateBlock, line: int, _end: int, silent: bool) -> bool:
    text = state.src[state.bMarks[line] : state.eMarks[line]].strip()
    link = None if state.level else _LONE_LINK.fullmatch(text)
    if not (link and (link["asked"] or is_video_or_social(link["bare"] or link["titled"]))):
        return False
    if not silent:
        state.line = line + 1
        state.push("card_open", "p", 1)
        inline = state.push("inline", "", 0)
        inline.content, inline.map, inline.children = text, [line, line + 1], []
        state.push("card_close", "p", -1)
    return True


def _fill_cards(state: StateCore) -> None:
    """The title, then the site that the link really leads to."""
    for opening, inline in zip(state.tokens, state.tokens[1:], strict=False):
        if opening.type != "card_open":
            continue
        parts = [part for part in inline.children or () if part.type != "text" or part.content]
        if [part.type for part in parts if part.level == 0] != ["link_open", "link_close"]:
            continue  # It only looked like one link, so it stays a paragraph.
        link, *title, closing = parts
        address = str(link.attrs["href"])
        link.attrs.pop("title", None)
        if link.info == "auto" or not title:
            title = [Token("text", "", 0, content=unquote(address).split("://")[-1])]
        site = Token("card_site", "", 0, content=_host(address))
        inline.children = [link, *title, site, closing]
        opening.attrs["class"] = "link-card" + " video" * (_site(address) in VIDEO_SITES)


def _render_site(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    return f" <small>{escape(tokens[index].content)}</small>"


def _mark_pull_quotes(state: StateCore) -> None:
    for quote, inline in zip(state.tokens, state.tokens[2:], strict=False):
        if quote.type == "blockquote_open" and inline.content.lower().startswith(PULL_QUOTE):
            quote.attrs["class"] = "pull-quote"
            inline.content = inline.content[len(PULL_QUOTE) :].lstrip()

"""Where articles come from, and what each origin allows.

An app that brings articles registers their origin in its `origin.py`, which is imported at start.
Other code asks `article.origin_rules` what is allowed, and never compares an origin's name.
"""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from editorial.models.articles import Article, ArticleQuerySet


class Origin(Struct, frozen=True, kw_only=True):
    name: str  # Stored with each article, so it never changes. Up to 20 characters.
    label: str
    noun: str = ""  # What staff call one of its articles, if not a story or a page.

    # Only the publisher writes and approves the words. Editors can take them down.
    has_publisher: bool = False
    # Its service waits to be told the verdict, so there are no drafts and a rejection is final.
    owes_answer: bool = False
    # Other ids may repeat a headline, so the audit log avoids them and an erasure takes them.
    has_opaque_ids: bool = False
    always_ai_assisted: bool = False
    has_offer_links: bool = False  # The links that it came with stay sponsored through edits.
    derives_summary: bool = False  # From the first paragraph, until an editor writes one.

    # Why take-downs no longer reach this article, if they do not. It then gets nothing new public.
    why_cut_off: Callable[["Article"], str] = lambda article: ""

    desk_panel: str = ""  # A template for the side of the review page.
    # For `verify`: what is wrong among these articles of its own, each with the article's id.
    find_faults: Callable[["ArticleQuerySet"], Iterable[tuple[int, str]]] = lambda articles: ()


BY_NAME: dict[str, Origin] = {}


def register(origin: Origin) -> Origin:
    if BY_NAME.setdefault(origin.name, origin) is not origin:
        raise ValueError(f"Two origins are named {origin.name}.")
    return origin


def choices() -> list[tuple[str, str]]:
    """A function, so that a new origin needs no migration."""
    return [(origin.name, origin.label) for origin in BY_NAME.values()]


OWN = register(Origin(name="own", label="Written here"))

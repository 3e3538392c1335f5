"""What every kind of export is read into."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from html import escape
from typing import Protocol

from msgspec import Struct

from editorial.vocabulary import Kind

RESTRICTED_PART = "A part that was not for all readers is left out."


class OldPicture(Struct, frozen=True):
    address: str
    alt: str = ""
    caption: str = ""  # HTML.

    @property
    def html(self) -> str:
        caption = f"<figcaption>{self.caption}</figcaption>" if self.caption else ""
        return (
            f'<figure><img src="{escape(self.address)}" alt="{escape(self.alt)}">{caption}</figure>'
        )


class Term(Struct, frozen=True):
    """A category, tag or author, with the old addresses of its page."""

    name: str
    addresses: tuple[str, ...] = ()


class Namesakes:
    """Two accounts with one name had a page each, and keep them. Readers see no mark."""

    def __init__(self) -> None:
        self._accounts: dict[str, dict[str, int]] = defaultdict(dict)  # Numbered, by name.

    def name(self, name: str, account: str) -> str:
        accounts = self._accounts[name.casefold()]
        number = accounts.setdefault(account, len(accounts) + 1)
        return f"{name} [{number}]" if name and number > 1 else name


class Post(Struct, kw_only=True):
    """A post or a page. Its text holds nothing that was kept from some readers."""

    id: str
    scope: str  # Within which the id is unique.
    kind: Kind
    site: str = ""  # The old site's address, if the export says.
    addresses: list[str] = []
    former_addresses: list[str] = []  # Another post may have one of these by now.
    title: str = ""
    slug: str = ""
    html: str = ""
    summary: str = ""
    search_description: str = ""
    authors: list[Term] = []
    categories: list[Term] = []  # The main one first.
    tags: list[Term] = []
    lead: OldPicture | None = None
    date: datetime | None = None
    modified: datetime | None = None
    scheduled: bool = False
    private: str = ""  # What it was, if not for all readers: "a draft", "members-only".
    locked: str = ""  # The same, by a rule that is outside the export.
    left_out: str = ""  # Why it does not come in at all.
    notes: list[str] = []  # What was dropped or changed.


class Export(Protocol):
    """One system's files. All are read before a post is asked for, as they refer to each other."""

    name: str
    left_out: Counter[str]  # What never comes in, such as comments.
    redirects: dict[str, str]  # The old site's own addresses, such as its feed's, and ours.

    def read(self, chunks: Iterator[str]) -> None: ...

    def outlines(self) -> Iterator[Post]:
        """Each post's identity and addresses, and `private` as far as the post itself says."""

    def posts(self) -> Iterator[Post]:
        """Oldest first."""


def moment(written: str, zone: tzinfo = UTC) -> datetime | None:
    """None for what stands in for no date, such as 0000-00-00."""
    with suppress(ValueError, OverflowError):
        at = datetime.fromisoformat(written.strip())
        at = at.replace(tzinfo=at.tzinfo or zone).astimezone(UTC)
        return at if 1000 < at.year < 9000 else None
    return None


def embed(address: str, title: str = "") -> str:
    """A video, a social post or the like, in the form that becomes a card."""
    return f'<iframe src="{escape(address)}" title="{escape(title)}"></iframe>'


def gallery(pictures: list[OldPicture], caption: str = "") -> str:
    below = f"<figcaption>{caption}</figcaption>" if caption else ""
    return f"<figure>{''.join(picture.html for picture in pictures)}{below}</figure>"

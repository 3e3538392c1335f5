"""What readers are told when an article is corrected, withdrawn or taken off the site."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import msgspec

from editorial.gate import Entry
from editorial.manuscripts.words import printable
from editorial.models import Publication
from editorial.public.language import _
from editorial.public.masthead import absolute
from editorial.public.stories import SUMMARY, Story
from editorial.vocabulary import Kind, Status


class Notice(msgspec.Struct, frozen=True):
    """Fixed wording and dates, shown in an article's place. No field can hold the old words."""

    key: str
    first_url: str
    published_at: datetime
    at: datetime
    synthetic: bool
    record: tuple[Entry, ...]  # Without its notes, which may quote the old words.
    note: str = ""

    type = "unavailable"

    @property
    def title(self) -> str:
        return _("Article no longer available")

    @property
    def wording(self) -> str:
        return _("This article is no longer available.")

    @property
    def permalink(self) -> str:
        return Publication.path_of(Kind.STORY, self.key)

    @property
    def labels(self) -> list[str]:
        return ["Fiction"] if self.synthetic else []


class Withdrawal(Notice, frozen=True):
    """The one notice that gives a reason."""

    type = "withdrawal"

    @property
    def title(self) -> str:
        return _("Article withdrawn")

    @property
    def wording(self) -> str:
        return _("This article has been withdrawn and can no longer be read.")


def entry_id(subject: Story | Notice) -> str:
    """The permalink as subscribers first had it, wherever the site has moved since."""
    return (subject.first_url or absolute("")) + subject.permalink


def columns(shown: Sequence[str] = SUMMARY) -> tuple[str, ...]:
    """What `read` needs: a story's columns, and two that a publication has without a manuscript."""
    return (*shown, "synthetic", "status")


def read(row: Sequence[Any]) -> Story | Notice:
    *shown, synthetic, status = row
    if status == Status.PUBLIC:
        return Story.of(shown)
    column = dict(zip(SUMMARY, shown, strict=False))
    record = msgspec.convert(column["record"], tuple[Entry, ...])
    without_notes = tuple(msgspec.structs.replace(entry, note="") for entry in record)
    dates = column["published_at"], column["noticed_at"]
    facts = column["key"], column["first_url"], *dates, synthetic, without_notes
    if status == Status.WITHDRAWN:
        return Withdrawal(*facts, printable(record[-1].note))
    return Notice(*facts)

"""What readers are told when an article is corrected or withdrawn."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Self

import msgspec

from editorial.gate import Entry
from editorial.models import Publication
from editorial.public.stories import SUMMARY, Story
from editorial.vocabulary import Kind, Status
from editorial.words import printable


class Withdrawal(msgspec.Struct, frozen=True):
    """Our fixed wording, the dates and the note. It has no room for the old words."""

    key: str
    published_at: datetime
    at: datetime
    note: str
    synthetic: bool
    record: tuple[Entry, ...]  # Without its notes, which may quote the old words.

    title = "Article withdrawn"
    wording = "This article has been withdrawn and can no longer be read."

    @classmethod
    def of(cls, key: str, synthetic: bool, stored_record: object) -> Self:
        record = msgspec.convert(stored_record, tuple[Entry, ...])
        bare = tuple(msgspec.structs.replace(entry, note="") for entry in record)
        first, last = record[0], record[-1]
        return cls(key, first.at, last.at, printable(last.note), synthetic, bare)

    @property
    def permalink(self) -> str:
        return Publication.path_of(Kind.STORY, self.key)

    @property
    def labels(self) -> list[str]:
        return ["Fiction"] if self.synthetic else []


def columns(shown: Sequence[str] = SUMMARY) -> tuple[str, ...]:
    """What `read` needs: a story's columns, and two that outlast its words."""
    return (*shown, "synthetic", "status")


def read(row: Sequence[Any]) -> Story | Withdrawal:
    """A row of a public or withdrawn publication."""
    *shown, synthetic, status = row
    if status == Status.PUBLIC:
        return Story.of(shown)
    kept = dict(zip(SUMMARY, shown, strict=False))
    return Withdrawal.of(kept["key"], synthetic, kept["record"])

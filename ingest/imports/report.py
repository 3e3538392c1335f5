"""What an import tells the person who began it."""

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct, field

# What is counted, in the order in which it is told.
PUBLISHED, SCHEDULED, DRAFTS = "Published", "Scheduled", "Kept private, as drafts"
UPDATED, UNCHANGED, LEFT_OUT = "Brought up to date", "Here already", "Left out"
IN_DOUBT = "Of those, possibly for members only"
POSTS, PAGES = "New posts", "New pages"
PICTURES, MISSING_PICTURES = "Pictures", "Pictures left out"
ALWAYS = (POSTS, PAGES, PUBLISHED, SCHEDULED, DRAFTS)
IF_ANY = (IN_DOUBT, UPDATED, UNCHANGED, LEFT_OUT, PICTURES, MISSING_PICTURES)


class Entry(Struct, frozen=True):
    """What was dropped or changed in one post."""

    key: str
    post_id: str
    title: str
    notes: list[str]


class Listener(Protocol):
    def progress(self, step: str, done: int, total: int) -> None:
        """It may raise, to stop the import."""

    def entries(self, entries: Sequence[Entry]) -> None: ...


class Report(Struct):
    systems: list[str] = []
    question: str = ""  # Why the editor must say which posts were for members, if so.
    counts: Counter[str] = field(default_factory=Counter)
    never_imported: Counter[str] = field(default_factory=Counter)

    @property
    def lines(self) -> list[tuple[str, int]]:
        counted = [name for name in (*ALWAYS, *IF_ANY) if name in ALWAYS or self.counts[name]]
        return [
            *((name, self.counts[name]) for name in counted),
            *((f"Never imported: {name}", count) for name, count in self.never_imported.items()),
        ]

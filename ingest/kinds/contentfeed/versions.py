"""Which of an article's copies governs, and when two of them conflict."""

from collections import defaultdict
from typing import Any

from msgspec import Struct

from editorial.vocabulary import Verdict

# Each feed has its own distribution decision, which is also the `decision_id` until the next.
PER_FEED = {"distribution_decision_id": None, "decision_id": None}


class Version(Struct, kw_only=True):
    """A stored copy."""

    number: int
    fingerprint: str  # Empty for a take-down without words.
    verdict: str
    reference: str
    digest: str
    note: str
    details: dict[str, Any]
    contested: bool = False
    decision: int = 0
    manuscript: int = 0
    # A digest of the text alone. It is read only if a decision has come with two digests.
    text: str = ""

    def repeats(self, other: "Version") -> bool:
        """Whether they say the same, whichever feeds they came through."""
        if self.number != other.number:
            return False
        return self.fingerprint == other.fingerprint or self._content() == other._content()

    def completes(self, other: "Version") -> bool:
        return not other.fingerprint and (self.number, self.verdict) == (
            other.number,
            other.verdict,
        )

    def _content(self) -> object:
        decision = (self.details.get("publisher_delivery") or {}) | PER_FEED
        return self.digest, self.note, self.details | {"publisher_delivery": decision}


class File(Struct, kw_only=True):
    """All that is stored about one article's versions."""

    article: int
    staged: bool
    versions: list[Version] = []  # In the order first seen.
    ruling: Version | None = None
    conflicting: Version | None = None
    changed: bool = False

    def drop_proof(self) -> None:
        """A staged article's ruling is only a guess at how some snapshot will end."""
        if self.staged:
            self.ruling, self.staged, self.changed = None, False, True

    def judge(self, copy: Version) -> None:
        """Let a delivered copy take its place. Judging one twice changes nothing."""
        ruling = self.ruling
        if ruling and (copy is ruling or copy.number < ruling.number):
            return
        if ruling and ruling.completes(copy):
            return
        if ruling and copy.completes(ruling):
            self.ruling, self.changed = copy, True
        elif not ruling or (copy.number > ruling.number and self._is_sound(copy)):
            self.ruling, self.changed = copy, True
            if self.conflicting and self.conflicting.number < copy.number:
                self.conflicting = None
        elif copy.verdict == Verdict.WITHDRAW and ruling.verdict != Verdict.WITHDRAW:
            self.ruling = copy  # A retraction outranks the words first seen.
            self._contest(ruling)
        elif not copy.contested:
            self._contest(copy)

    def with_shared_approvals(self) -> list[Version]:
        """The versions whose approval has come with more than one digest."""
        approved = [version for version in self.versions if version.verdict == Verdict.PUBLISH]
        digests = defaultdict(set)
        for version in approved:
            digests[version.reference].add(version.digest)
        return [version for version in approved if len(digests[version.reference]) > 1]

    def _contest(self, copy: Version) -> None:
        copy.contested = self.changed = True
        if not self.conflicting or self.conflicting.number <= copy.number:
            self.conflicting = copy

    def _is_sound(self, copy: Version) -> bool:
        disputed = any(other.contested and other.number == copy.number for other in self.versions)
        return copy.verdict == Verdict.WITHDRAW or not (disputed or self._borrows_approval(copy))

    def _borrows_approval(self, copy: Version) -> bool:
        """Whether its decision is one first seen on other text. Players and the like may change."""
        if copy.verdict != Verdict.PUBLISH:
            return False
        alike = (
            v for v in self.versions if (v.verdict, v.reference) == (copy.verdict, copy.reference)
        )
        return next(alike).text != copy.text

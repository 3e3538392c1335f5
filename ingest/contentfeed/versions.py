"""Which of an article's copies governs, and when two of them conflict."""

from msgspec import Struct

from editorial.vocabulary import Verdict


class Version(Struct, kw_only=True):
    """A stored copy."""

    number: int
    fingerprint: str
    verdict: str
    reference: str
    digest: str
    contested: bool = False
    decision: int = 0
    manuscript: int = 0


class File(Struct, kw_only=True):
    """All that is stored about one article's versions."""

    article: int
    staged: bool
    versions: list[Version] = []  # In the order first seen.
    ruling: Version | None = None
    rival: Version | None = None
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
        if not ruling or (copy.number > ruling.number and self._is_sound(copy)):
            self.ruling, self.changed = copy, True
            if self.rival and self.rival.number < copy.number:
                self.rival = None
        elif copy.verdict == Verdict.WITHDRAW and ruling.verdict != Verdict.WITHDRAW:
            self.ruling = copy  # A retraction outranks the words first seen.
            self._contest(ruling)
        elif not copy.contested:
            self._contest(copy)

    def _contest(self, copy: Version) -> None:
        copy.contested = self.changed = True
        if not self.rival or self.rival.number <= copy.number:
            self.rival = copy

    def _is_sound(self, copy: Version) -> bool:
        disputed = any(other.contested and other.number == copy.number for other in self.versions)
        return copy.verdict == Verdict.WITHDRAW or not (disputed or self._borrows_approval(copy))

    def _borrows_approval(self, copy: Version) -> bool:
        """Whether its decision is one first seen on other words."""
        if copy.verdict != Verdict.PUBLISH:
            return False
        alike = (
            v for v in self.versions if (v.verdict, v.reference) == (copy.verdict, copy.reference)
        )
        return next(alike).digest != copy.digest

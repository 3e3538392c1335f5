"""One version of a wire item, whatever format it came in, and how versions are ordered."""

import hashlib
import re
from datetime import datetime

from django.db.models import TextChoices
from msgspec import Struct, structs

from editorial.manuscripts.words import Words, one_line

LONGEST_ID = 200
LONGEST_RAW = 50_000


class Status(TextChoices):
    USABLE = "usable", "Usable"
    WITHHELD = "withheld", "Withheld"
    KILLED = "killed", "Killed"


class Version(Struct, frozen=True, kw_only=True):
    id: str
    number: str = ""
    dated: datetime | None = None
    status: Status = Status.USABLE
    embargo: datetime | None = None
    words: Words | None = None  # A change of status needs none.
    section: str = ""
    notes: str = ""  # For editors alone, such as the terms of use.

    @property
    def fingerprint(self) -> str:
        """Without the credit, which changes for a whole feed at once, as with each new year."""
        return structs.replace(self.words, attribution="").digest[:16] if self.words else ""

    def compared_with(self, number: str, dated: datetime | None) -> int | None:
        """Above 0 if this is the newer, below if the older, and None if nothing tells."""
        ours, theirs = _numbers(self.number), _numbers(number)
        if ours and theirs and ours != theirs:
            return 1 if ours > theirs else -1
        if self.dated and dated and self.dated != dated:
            return 1 if self.dated > dated else -1
        return 0 if self.number and self.number == number else None


class Unreadable(Struct, frozen=True):
    name: str  # The item's id, or its file's name.
    reason: str
    raw: str = ""


def short_id(id: str) -> str:
    """As an article can hold it. A longer one keeps its start, and stays unique."""
    id = one_line(id)
    return id if len(id) <= LONGEST_ID else f"{id[: LONGEST_ID - 33]}~{hashed(id)}"


def hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _numbers(version: str) -> list[int]:
    numeric = re.fullmatch(r"[vV]?([0-9]{1,30}(?:\.[0-9]{1,30})*)", version)
    return [int(part) for part in numeric[1].split(".")] if numeric else []

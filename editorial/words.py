"""The part of a manuscript that readers get, and its digest."""

import hashlib
import re
from typing import ClassVar, Literal

import msgspec

# No page, feed or database can carry these.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Those that part words, such as Word's line and page breaks, leave a space."""
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


class Tag(msgspec.Struct, frozen=True):
    kind: Literal["player", "competition", "section", "tag"]
    slug: str
    name: str


class Words(msgspec.Struct, frozen=True, kw_only=True):
    """Empty fields stay out of the digest, so a new field leaves the old digests true."""

    COLUMNS: ClassVar[tuple[str, ...]]

    title: str
    summary: str = ""
    search_description: str = ""
    body: str = ""  # Safe HTML.
    byline: str = ""
    attribution: str = ""
    language: str = ""
    ai_assisted: bool = False
    sponsored: bool = False
    synthetic: bool = False
    tags: tuple[Tag, ...] = ()
    image: str = ""  # The digest of its bytes.
    image_alt: str = ""
    image_credit: str = ""

    def __post_init__(self) -> None:
        for name in self.__struct_fields__:
            if isinstance(value := getattr(self, name), str):
                msgspec.structs.force_setattr(self, name, printable(value))
        tags = {(tag.kind, tag.slug): printable(tag.name) for tag in self.tags}
        unique = tuple(Tag(kind, slug, name) for (kind, slug), name in tags.items())
        msgspec.structs.force_setattr(self, "tags", unique)

    @property
    def digest(self) -> str:
        filled = {name: value for name, value in msgspec.structs.asdict(self).items() if value}
        return hashlib.sha256(msgspec.json.encode(filled, order="sorted")).hexdigest()


Words.COLUMNS = tuple(name for name in Words.__struct_fields__ if name != "image")

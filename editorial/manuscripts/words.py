"""The part of a manuscript that readers get, and its digest."""

import hashlib
import re
import unicodedata
from typing import ClassVar, Literal

import msgspec

# No page, feed or database can carry these.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
# Soft hyphens, marks of direction and the like, which come along when text is pasted.
INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")


def printable(text: str) -> str:
    """Those that part words, such as Word's line and page breaks, leave a space."""
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def identity_of(kind: str, name: str) -> str:
    """The same for names that differ only in case, spacing or how their letters are encoded."""
    folded = unicodedata.normalize("NFKC", INVISIBLE.sub("", name)).casefold().replace("’", "'")
    normal = " ".join(unicodedata.normalize("NFKC", folded).split())
    return hashlib.sha256(f"{kind}/{normal}".encode()).hexdigest()


class Tag(msgspec.Struct, frozen=True):
    kind: Literal["player", "competition", "section", "tag"]
    slug: str
    name: str

    @property
    def by_name(self) -> bool:
        """Whether its name tells it apart. Two players may share one."""
        return self.kind in ("section", "tag")

    @property
    def identity(self) -> str:
        return identity_of(self.kind, self.name) if self.by_name else self.slug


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
        tags = (Tag(tag.kind, tag.slug, printable(tag.name)) for tag in self.tags)
        unique = {(tag.kind, tag.slug, tag.identity): tag for tag in tags}
        msgspec.structs.force_setattr(self, "tags", tuple(unique.values()))

    @property
    def digest(self) -> str:
        filled = {name: value for name, value in msgspec.structs.asdict(self).items() if value}
        return hashlib.sha256(msgspec.json.encode(filled, order="sorted")).hexdigest()


Words.COLUMNS = tuple(name for name in Words.__struct_fields__ if name != "image")

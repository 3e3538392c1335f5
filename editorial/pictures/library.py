"""Every stored picture. Its words here are only suggestions: a manuscript holds its own copy."""

from collections.abc import Iterable
from html import unescape

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from editorial.audit_actions import EditorialAction
from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.manuscripts.words import Words, one_line
from editorial.models import Article, AuditEntry, Image, ImageUse, LibraryEntry, Rendition
from editorial.pictures import uses
from editorial.pictures.figures import FIGURE, LONGEST
from editorial.pictures.reencoding import PreparedImage
from editorial.roles import Can, require
from editorial.vocabulary import State

LONGEST_WORDS = LONGEST | {"name": 200}
MOST_SEARCH_WORDS = 10


def store(
    prepared: PreparedImage,
    *,
    uploader: User | None = None,
    article_key: str = "",
    **words: str,
) -> Image:
    """The `words` are a name, alt, caption and credit. A picture that is here keeps its own."""
    size = {"width": prepared.width, "height": prepared.height, "widths": [*prepared.renditions]}
    with publication_lock():  # So that an erasure comes wholly before this, or wholly after.
        if Article.objects.filter(key=article_key, state=State.ERASED).exists():
            raise Refused("This article has been erased.")
        image, _ = Image.objects.get_or_create(digest=prepared.digest, defaults=size)
        if not LibraryEntry.objects.filter(image=image).exists():
            Rendition.objects.bulk_create(
                Rendition(image=image, width=width, data=data)
                for width, data in prepared.renditions.items()
            )
            entry = LibraryEntry(
                image=image, code=image.code, uploader=uploader, article_key=article_key
            )
            _set_words(entry, words)
    return image


def find(code: str) -> Image | None:
    return Image.objects.filter(entry__code=code).first()


def rendition(digest: str, width: int | str) -> bytes | None:
    """Whoever calls this checks who may see it."""
    found = Rendition.objects.filter(image__digest=digest, width=int(width))
    return next(map(bytes, found.values_list("data", flat=True)), None)


def search(query: str) -> QuerySet[LibraryEntry]:
    """Newest first, those whose name or words hold every word of the query."""
    entries = LibraryEntry.objects.select_related("image").order_by("-pk")
    for word in LibraryEntry.folded(query).split()[:MOST_SEARCH_WORDS]:
        entries = entries.filter(search_text__contains=word)
    return entries


def describe(*, image: Image, writer: User, **words: str) -> None:
    """Change what is suggested the next time that the picture is chosen."""
    require(writer, Can.DRAFT)
    with publication_lock():
        if not (entry := LibraryEntry.objects.filter(image=image).first()):
            raise Refused("That picture is no longer in the library.")
        _set_words(entry, words)


def delete(*, image: Image, editor: User) -> None:
    require(editor, Can.DECIDE)
    with publication_lock():
        if is_used(image):
            raise Refused("That picture is in use, so it cannot be deleted.")
        if _remove(image):
            AuditEntry.write(editor, EditorialAction.PICTURE_DELETED, f"Picture {image.code}")


def is_used(image: Image) -> bool:
    return image.uses.exists() or any(uses.of(image))


def attach(article: Article, image: Image) -> None:
    """Keep the picture until the article is erased. A manuscript's pictures need no such call."""
    ImageUse.objects.get_or_create(article=article, image=image)


def record_uses(manuscripts: Iterable[tuple[int, Words]]) -> None:
    """For new manuscripts, each with its article's id. They describe pictures that lack words."""
    for article, words in manuscripts:
        held = {
            figure["digest"]: {name: unescape(figure[name] or "") for name in LONGEST}
            for figure in FIGURE.finditer(words.body)
        }
        if words.image:
            held[words.image] = {name: getattr(words, f"image_{name}") for name in LONGEST}
        if held:
            _record(article, held)


def erase_pictures_of(article: Article) -> None:
    """Those that nothing else uses go whole. The rest lose the words that this article gave."""
    held = Q(pk__in=ImageUse.objects.filter(article=article).values("image"))
    entries = LibraryEntry.objects.filter(article_key=article.key)
    images = list(Image.objects.filter(held | Q(pk__in=entries.values("image"))))
    ImageUse.objects.filter(article=article).delete()
    for image in images:
        if not is_used(image):
            _remove(image)
    for entry in entries:
        entry.article_key = ""
        _set_words(entry, dict.fromkeys(LONGEST_WORDS, ""))


def _record(article: int, held: dict[str, dict[str, str]]) -> None:
    entries = list(LibraryEntry.objects.filter(image__digest__in=held).select_related("image"))
    if len(entries) < len(held):
        raise Refused("One of the pictures has just been deleted from the library.")
    new = [ImageUse(article_id=article, image=entry.image) for entry in entries]
    ImageUse.objects.bulk_create(new, ignore_conflicts=True)
    key = Article.objects.values_list("key", flat=True).get(pk=article)
    for entry in entries:
        given = held[entry.image.digest]
        lacking = {name: text for name, text in given.items() if text and not getattr(entry, name)}
        # Words from one article at most, so that its erasure can take them back.
        owned = LONGEST_WORDS if entry.article_key else LONGEST  # Its file's name is among them.
        is_blank = not any(getattr(entry, name) for name in owned)
        if lacking and (is_blank or entry.article_key == key):
            entry.article_key = key
            _set_words(entry, lacking)


def _set_words(entry: LibraryEntry, words: dict[str, str]) -> None:
    for name, text in words.items():
        setattr(entry, name, one_line(text)[: LONGEST_WORDS[name]])
    every = " ".join(getattr(entry, name) for name in LONGEST_WORDS)
    entry.search_text = LibraryEntry.folded(every)
    entry.save()


def _remove(image: Image) -> bool:
    """Its row stays, with no more than its digest and size, since erased manuscripts name it."""
    image.renditions.all().delete()
    return bool(LibraryEntry.objects.filter(image=image).delete()[0])

"""Writing a story or a standing page, and editing a token item. Saving approves nothing."""

from django.contrib.auth.models import User
from msgspec import Struct, structs

from editorial.database.locks import publication_lock
from editorial.decisions.slug_and_date import why_not_slug
from editorial.errors import Refused, StaleDigest
from editorial.manuscripts import markdown, markup, slugs, submissions
from editorial.manuscripts.words import FIELDS, FocalPoint, Tag, Words, identity_of, printable
from editorial.models import Article, Image, Manuscript, Publication
from editorial.pictures import figures, library
from editorial.pictures.reencoding import PreparedImage
from editorial.public import bylines
from editorial.roles import Can, require

LONGEST = {name: field.longest for name, field in FIELDS.items() if field.longest}
LONGEST |= {"markdown": markup.LONGEST_MARKDOWN, "section": 80}
MOST_TAGS = 30
LONGEST_TAG = 80
MOST_AUTHORS = 30
LONGEST_AUTHOR = 200


class Copy(Struct, frozen=True, kw_only=True):
    """What a writer supplies. A field that `Words` has too is carried across by its name."""

    title: str = ""
    markdown: str = ""
    summary: str = ""
    search_description: str = ""
    slug: str = ""  # It counts until the article is first public.
    authors: tuple[str, ...] = ()
    byline: str = ""
    section: str = ""
    tags: tuple[str, ...] = ()
    ai_assisted: bool = False
    sponsored: bool = False
    image: PreparedImage | Image | None = None  # A new one, or one from the library.
    image_alt: str = ""
    image_credit: str = ""
    image_caption: str = ""
    image_focus: FocalPoint | None = None


def save(
    *,
    article: Article,
    digest: str,
    writer: User,
    copy: Copy,
    draft: bool = False,
    base: Manuscript | None = None,
) -> Manuscript:
    """Make the copy the article's latest words. A new article comes unsaved, with no digest.

    The `digest` is of the words that the writer began from. Given that manuscript as the `base`,
    a change to its Markdown alone counts too. A `draft` stays out of the queue.
    """
    require(writer, Can.DRAFT)
    if found := faults(copy):
        raise Refused(" ".join(f"{field}: {fault}" for field, fault in found.items()))
    words, _ = compose(article, copy)
    with publication_lock():
        if stored := Article.objects.filter(key=article.key).first():
            article.pk = stored.pk  # A double click sends a new article twice.
            article.refresh_from_db()
            if refusal := submissions.why_not_editable(article):
                raise Refused(refusal)
            latest = article.latest
            begun = base or latest
            typed_alike = (begun.markdown, begun.chosen_slug) == (
                latest.markdown,
                latest.chosen_slug,
            )
            if not ((latest.digest == digest and typed_alike) or repeats(words, copy, latest)):
                raise StaleDigest("The words have changed since you began.")
        else:
            article.save()
        if fault := slug_fault(article, copy):
            raise Refused(fault)
        image = copy.image
        if isinstance(image, PreparedImage):
            image = library.store(image, uploader=writer, article_key=article.key)
        stem = suggested_slug(article, words.title)
        submission = submissions.Submission(words, copy.markdown, image, writer, stem, _slug(copy))
        return submissions.submit(article, submission, draft=draft)


def repeats(words: Words, copy: Copy, manuscript: Manuscript) -> bool:
    """Whether saving the copy, whose words these are, would change nothing."""
    submission = submissions.Submission(words, copy.markdown, chosen_slug=_slug(copy))
    return submission.repeats(manuscript)


def suggested_slug(article: Article, title: str) -> str:
    """One that came with the article holds for as long as its title does."""
    latest = article.manuscript
    return latest.slug_stem if latest and latest.title == title and not latest.chosen_slug else ""


def slug_fault(article: Article, copy: Copy) -> str:
    if not copy.slug:
        return ""
    if not Publication.objects.filter(pk=article.pk).exists():
        return why_not_slug(article, copy.slug)
    if _slug(copy) != article.latest.chosen_slug:
        return "It has been published, so only an editor can change its slug. Empty this field."
    return ""


def faults(copy: Copy) -> dict[str, str]:
    """What keeps the copy from being saved, by field."""
    found = {
        field: f"Use {longest:,} characters at most. It has {length:,}."
        for field, longest in LONGEST.items()
        if (length := len(getattr(copy, field))) > longest
    }
    if not printable(copy.title).strip():
        found["title"] = "Give it a title."
    if len(copy.tags) > MOST_TAGS or any(len(name) > LONGEST_TAG for name in copy.tags):
        found["tags"] = f"Use {MOST_TAGS} tags at most, of up to {LONGEST_TAG} characters each."
    if len(copy.authors) > MOST_AUTHORS or any(len(name) > LONGEST_AUTHOR for name in copy.authors):
        found["authors"] = (
            f"Name {MOST_AUTHORS} authors at most, in up to {LONGEST_AUTHOR} characters each."
        )
    elif len(set(map(bylines.shown_name, copy.authors))) < len(set(copy.authors)):
        found["authors"] = "One byline cannot have the same name twice. Give one an initial."
    if copy.image and not printable(copy.image_alt).strip():
        found["image_alt"] = "Describe the image for readers who cannot see it."
    return found


def compose(article: Article, copy: Copy) -> tuple[Words, list[str]]:
    """What readers would get, and what is left out. Fields that `Copy` lacks keep their values."""
    origin = article.origin_rules
    as_received = article.manuscripts.earliest("pk").body if origin.has_offer_links else ""
    offers = markup.offer_links(as_received)
    text = markdown.render(markup.without_headline(copy.markdown, copy.title))
    body = markup.from_rendered(text, sponsored=copy.sponsored, offers=offers)
    body, missing = figures.place(body, text.figures, article.key)
    follows_text = origin.derives_summary and _is_copied_from_text(copy.summary, article)
    tags = [Tag("section", slugs.for_name(copy.section), copy.section)] if copy.section else []
    tags += [Tag("tag", slugs.for_name(name), name) for name in copy.tags]
    before = article.manuscript.words if article.manuscript else Words(title="")
    typed = {name: value for name, value in structs.asdict(copy).items() if name in FIELDS}
    derived = {
        "summary": markup.opening(body) if follows_text else copy.summary,
        "body": body,
        "tags": tuple({tag.identity: tag for tag in tags}.values()),
        "authors": tuple({identity_of("author", name): name for name in copy.authors}.values()),
        "ai_assisted": copy.ai_assisted or origin.always_ai_assisted,
        "image": copy.image.digest if copy.image else "",
    }
    return structs.replace(before, **typed | derived), text.omissions + missing


def copy_of(manuscript: Manuscript | None) -> Copy:
    """The copy to begin an edit from."""
    if not manuscript:
        return Copy()
    words = manuscript.words
    fields = {name: getattr(words, name) for name in Copy.__struct_fields__ if name in FIELDS}
    fields |= {
        "markdown": manuscript.markdown,
        "slug": manuscript.chosen_slug,
        "section": next((tag.name for tag in words.tags if tag.kind == "section"), ""),
        "tags": tuple(tag.name for tag in words.tags if tag.kind == "tag"),
        "image": manuscript.image,
    }
    return Copy(**fields)


def merge(*, base: Copy, mine: Copy, theirs: Copy) -> tuple[Copy, list[str]]:
    """A three-way merge, and the fields that both sides changed. In those, `mine` wins."""
    taken, contested = {}, []
    for field in Copy.__struct_fields__:
        before, ours, other = (getattr(copy, field) for copy in (base, mine, theirs))
        if ours == before:
            taken[field] = other
        elif other not in (before, ours):
            contested.append(field)
    return structs.replace(mine, **taken), contested


def _slug(copy: Copy) -> str:
    return copy.slug and slugs.stem(copy.slug)


def _is_copied_from_text(summary: str, item: Article) -> bool:
    """Whether the summary was copied from the item's text, rather than written by a person."""
    if summary in ("", item.manuscripts.values_list("summary", flat=True).earliest("pk")):
        return True
    bodies = item.manuscripts.filter(summary=summary).values_list("body", flat=True)
    return any(markup.opening(body) == summary for body in bodies)

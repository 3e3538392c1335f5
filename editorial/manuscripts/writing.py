"""Writing a story or a standing page, and editing a token item. Saving approves nothing."""

from django.contrib.auth.models import User
from msgspec import Struct, structs

from editorial.database.locks import publication_lock
from editorial.errors import Refused, StaleDigest
from editorial.manuscripts import markdown, markup, slugs, submissions
from editorial.manuscripts.images import PreparedImage
from editorial.manuscripts.words import FIELDS, FocalPoint, Tag, Words, identity_of, printable
from editorial.models import Article, Image, Manuscript
from editorial.pictures import figures, library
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
            unchanged = latest.digest == digest and (base or latest).markdown == latest.markdown
            if not (unchanged or submissions.Submission(words, copy.markdown).repeats(latest)):
                raise StaleDigest("The words have changed since you began.")
        else:
            article.save()
        image = copy.image
        if isinstance(image, PreparedImage):
            image = library.store(image, uploader=writer, article_key=article.key)
        before = article.manuscript
        stem = before.slug_stem if before and before.title == words.title else ""
        submission = submissions.Submission(words, copy.markdown, image, writer, stem)
        return submissions.submit(article, submission, draft=draft)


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


def _is_copied_from_text(summary: str, item: Article) -> bool:
    """Whether the summary was copied from the item's text, rather than written by a person."""
    if summary in ("", item.manuscripts.values_list("summary", flat=True).earliest("pk")):
        return True
    bodies = item.manuscripts.filter(summary=summary).values_list("body", flat=True)
    return any(markup.opening(body) == summary for body in bodies)

"""Storing words. A stored manuscript shows nowhere until a decision names it."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils import timezone
from msgspec import Struct
from msgspec.structs import asdict

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.errors import Refused
from editorial.manuscripts import markdown, slugs
from editorial.manuscripts.words import Words
from editorial.models import Article, Image, Manuscript, Publication
from editorial.pictures import library
from editorial.publishing import publications
from editorial.search import fulltext
from editorial.teamwork.notifications import notify_editors
from editorial.teamwork.reasons import Reason
from editorial.vocabulary import State, Verdict


class Submission(Struct, frozen=True):
    words: Words
    markdown: str = ""
    image: Image | None = None  # The one whose digest `words` holds.
    author: User | None = None
    slug_suggestion: str = ""
    chosen_slug: str = ""  # By its writer. It outranks the suggestion, and stays through edits.
    search_entry: fulltext.Entry | None = None  # If it was made ahead, outside the lock.

    def repeats(self, manuscript: Manuscript) -> bool:
        """The digest alone would miss what readers do not get, such as a comment."""
        same_markdown = markdown.tidy(self.markdown) == markdown.tidy(manuscript.markdown)
        same_slug = self.chosen_slug == manuscript.chosen_slug
        return same_markdown and same_slug and self.words.digest == manuscript.digest


def store(submissions: Sequence[tuple[int, Submission]]) -> list[int]:
    """Keep each submission as a manuscript of the article with that id."""
    now = timezone.now()
    rows = [
        asdict(given.words)
        | {
            "article_id": article,
            "digest": given.words.digest,
            "markdown": given.markdown and markdown.tidy(given.markdown),
            "image_id": given.image.pk if given.image else None,
            "author_id": given.author.pk if given.author else None,
            "slug_stem": slugs.stem(given.chosen_slug, given.slug_suggestion, given.words.title),
            "chosen_slug": given.chosen_slug,
            "created_at": now,
        }
        for article, given in submissions
    ]
    for row in rows:
        del row["image"]  # Its digest. The column holds its id.
    ids = bulk.insert(Manuscript, rows)
    entries = (given.search_entry or fulltext.Entry.of(given.words) for _, given in submissions)
    fulltext.index(dict(zip(ids, entries, strict=True)))
    library.record_uses((article, given.words) for article, given in submissions)
    return ids


def submit(article: Article, submission: Submission, *, draft: bool = False) -> Manuscript:
    """Make these the article's latest words, saving the article if it is new.

    Words that are the latest already make no new manuscript, unless they were returned or
    rejected and are handed in again. The approved ones stay live.
    """
    with publication_lock():
        if article.pk:
            article.refresh_from_db()
            if refusal := why_not_editable(article):
                raise Refused(refusal)
        else:
            article.save()
        latest, waited = article.manuscript, article.attention
        if not (latest and submission.repeats(latest)) or (not draft and _was_turned_down(latest)):
            [article.manuscript_id] = store([(article.pk, submission)])
        article.draft = draft
        article.save(update_fields=["manuscript", "draft"])
        publications.derive_and_store([article.pk])
        article.refresh_from_db()
        if submission.author and article.attention and not waited:
            notify_editors(Reason.HANDED_IN, article=article, actor=submission.author)
        return article.latest


def why_not_editable(article: Article) -> str:
    """Empty if editors may still write and approve this article's words."""
    if article.state == State.ERASED:
        return "This article has been erased."
    if article.origin_rules.has_publisher:
        return "Only the publisher writes and approves a feed article's words."
    if article.ruling and article.ruling.verdict == Verdict.WITHDRAW:
        return "Its agency has killed this item."
    declined = article.origin_rules.owes_answer and article.state == State.REJECTED
    if declined and not Publication.objects.filter(pk=article.pk).exists():
        return "This item was rejected, and its service has been told so for good."
    return ""


def _was_turned_down(manuscript: Manuscript) -> bool:
    decisions = manuscript.decisions.filter(
        article=manuscript.article_id,
        verdict__in=[Verdict.PUBLISH, Verdict.REINSTATE, Verdict.REJECT, Verdict.RETURN],
    )
    last = decisions.order_by("-pk").values_list("verdict", flat=True).first()
    return last in (Verdict.REJECT, Verdict.RETURN)

"""Storing words. A stored manuscript shows nowhere until a decision names it."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.utils import timezone
from msgspec import Struct

from editorial import bulk, publishing, search, slugs
from editorial.errors import Refused
from editorial.locks import press
from editorial.models import Article, Image, Manuscript, Publication
from editorial.vocabulary import Origin, State
from editorial.words import Words, printable


class Submission(Struct, frozen=True):
    words: Words
    markdown: str = ""
    image: Image | None = None  # The one whose digest `words` holds.
    author: User | None = None
    slug_suggestion: str = ""


def store(submissions: Sequence[tuple[int, Submission]]) -> list[int]:
    """Keep each submission as a manuscript of the article with that id."""
    now = timezone.now()
    rows = [
        {name: getattr(given.words, name) for name in Words.COLUMNS}
        | {
            "article_id": article,
            "digest": given.words.digest,
            "markdown": printable(given.markdown),
            "image_id": given.image.pk if given.image else None,
            "author_id": given.author.pk if given.author else None,
            "slug_stem": slugs.stem(given.slug_suggestion, given.words.title),
            "created_at": now,
        }
        for article, given in submissions
    ]
    ids = bulk.insert(Manuscript, rows)
    search.index({id: given.words for id, (_, given) in zip(ids, submissions, strict=True)})
    return ids


def submit(article: Article, submission: Submission, *, draft: bool = False) -> Manuscript:
    """Make these the latest words of a token item or own story, saving the article if it is new.

    Words that are the latest already make no new manuscript. The approved ones stay live.
    """
    with press():
        if article.pk:
            article.refresh_from_db()
            require_open(article)
        else:
            article.save()
        if not article.manuscript or article.manuscript.digest != submission.words.digest:
            [article.manuscript_id] = store([(article.pk, submission)])
        article.draft = draft
        article.save(update_fields=["manuscript", "draft"])
        publishing.settle([article.pk])
        article.refresh_from_db()
        return article.latest


def require_open(article: Article) -> None:
    """Refuse unless editors may still write and approve this article's words."""
    if article.state == State.ERASED:
        raise Refused("This article has been erased.")
    if article.origin == Origin.FEED:
        raise Refused("Only the publisher writes and approves a feed article's words.")
    declined = article.origin == Origin.TOKEN and article.state == State.REJECTED
    if declined and not Publication.objects.filter(pk=article.pk).exists():
        raise Refused("This item was rejected, and its service has been told so for good.")

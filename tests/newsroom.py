"""Quick ways to a story in some state, through the real verbs."""

from editorial import manuscripts, verbs
from editorial.models import Article
from editorial.words import Words


def write(title="Harbour reopens", *, article=None, author=None, **words):
    """A story that awaits review, or new words for `article`."""
    article = article or Article()
    words = {"summary": "Boats are back.", "body": "<p>The quay is mended.</p>"} | words
    manuscripts.submit(article, manuscripts.Submission(Words(title=title, **words), author=author))
    return article


def decide(verb, article, editor, **options):
    article.refresh_from_db()
    return verb(article=article, digest=article.latest.digest, editor=editor, **options)


def published(editor, title="Harbour reopens", **words):
    article = write(title, **words)
    decide(verbs.publish, article, editor)
    return article

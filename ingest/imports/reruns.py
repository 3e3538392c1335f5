"""What an export may still do to an article that an earlier run brought in."""

import hashlib
from datetime import datetime

import msgspec
from django.contrib.auth.models import User

from editorial.decisions import imports, verbs
from editorial.models import Article
from editorial.pictures.syntax import pictures_in
from editorial.vocabulary import State, Verdict
from ingest.imports.conversion import Conversion
from ingest.imports.outside_rules import IN_DOUBT, NAMED
from ingest.imports.posts import Post

HOLD_NOTE = "No longer public on the site that it was imported from."


def fingerprint(post: Post) -> str:
    """Of a post as it was exported. It stays the same when a scheduled post appears."""
    same = msgspec.structs.replace(
        post, scheduled=False, modified=None, site="", locked="", notes=[]
    )
    return hashlib.sha256(msgspec.msgpack.encode(same)).hexdigest()[:32]


def is_outdated(article: Article, post: Post, holder: User | None, has_media: bool) -> bool:
    """Whether to convert the post again. If not, its notes become what the report should say.

    The `holder` holds an article that has since left the old site. A dry run has none.
    """
    before = article.importedpost
    notes, post.notes = post.notes, []
    differs = fingerprint(post) != before.fingerprint
    is_revised = differs and _is_later(post.modified, before.modified)
    is_stale = differs and _is_later(before.modified, post.modified)
    if post.locked == IN_DOUBT and not is_revised:  # What the editor said of it still holds.
        post.locked = before.private
    is_approved = article.state in (State.PUBLIC, State.SCHEDULED)
    is_hidden = post.private or post.left_out
    must_go = is_approved and (post.locked == NAMED or (is_hidden and differs and not is_stale))
    is_unlocked = before.private in (IN_DOUBT, NAMED) and not (post.locked or is_hidden)
    lacks_pictures = has_media and before.missing_pictures
    if article.state == State.ERASED or not (differs or must_go or is_unlocked or lacks_pictures):
        return False
    is_untouched = imports.untouched(Article.objects.filter(pk=article.pk)).exists()
    if must_go and (is_untouched or (post.locked == NAMED and not _was_opened_here(article))):
        post.notes = ["It is not for all readers on the old site, so it is held."]
        if holder:
            verbs.hold(article=article, digest=article.latest.digest, editor=holder, note=HOLD_NOTE)
    elif not is_untouched:
        outcome = (
            f"its {'changes on the old site' if differs else 'missing pictures'} are not added"
        )
        if must_go:
            outcome = "it is not held, though it is not for all readers on the old site"
        elif is_unlocked:
            outcome = "it is not published"
        post.notes = [f"It has been edited or decided on here, so {outcome}."]
    elif is_stale or not (is_revised or is_unlocked or has_media):
        post.notes = ["It differs in this export, which is no newer, so it stays as it is."]
    elif is_approved and post.locked:
        post.notes = [f"It is {IN_DOUBT}, so its changes on the old site are not added."]
    elif not post.left_out:
        if not (is_revised or is_unlocked):  # Other files may lack what kept it private.
            post.locked = post.locked or before.private
        post.notes = notes
        return True
    return False


def adds_something(conversion: Conversion) -> bool:
    """Whether a post that was outdated is worth storing, now that it is converted."""
    post, article = conversion.post, conversion.article
    before = article.importedpost
    if before.private and not post.private:
        return True
    if conversion.fingerprint == before.fingerprint:
        return conversion.missing_pictures < before.missing_pictures
    if _is_later(post.modified, before.modified):
        return True
    # It is the same post, but other files came with it, which may name more of its pictures.
    shown = len(pictures_in(article.latest.markdown)) + bool(article.latest.image_id)
    return conversion.pictures > shown


def _was_opened_here(article: Article) -> bool:
    """Whether an editor chose to give it to all readers, which mending its words does not say."""
    lifted = article.decisions.filter(verdict=Verdict.LIFT)
    return bool(article.importedpost.private) or lifted.exists()


def _is_later(one: datetime | None, other: datetime | None) -> bool:
    return bool(one and other and one > other)

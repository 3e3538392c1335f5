"""What an export may still do to an article that an earlier run brought in."""

import hashlib

import msgspec
from django.contrib.auth.models import User

from editorial.decisions import imports, verbs
from editorial.models import Article
from editorial.vocabulary import State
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
    changed = fingerprint(post) != before.fingerprint
    notes, post.notes = post.notes, []
    is_approved = article.state in (State.PUBLIC, State.SCHEDULED)
    if post.locked == IN_DOUBT and not changed:  # What the editor said of it before still holds.
        post.locked = before.private
    is_unlocked = before.private in (IN_DOUBT, NAMED) and not post.locked
    has_left = is_approved and (post.private or post.left_out or post.locked == NAMED)
    lacks_pictures = before.missing_pictures and has_media
    is_locked_now = has_left and post.locked == NAMED
    if article.state == State.ERASED or not (
        changed or lacks_pictures or is_unlocked or is_locked_now
    ):
        return False
    is_newer = bool(post.modified and before.modified and post.modified > before.modified)
    is_older = bool(post.modified and before.modified and post.modified < before.modified)
    if not imports.untouched(Article.objects.filter(pk=article.pk)).exists():
        lacks = "its changes on the old site" if changed else "its missing pictures"
        outcome = f"{lacks} are not added"
        if has_left:
            outcome = "it stays public, though it is not for all readers on the old site"
        elif is_unlocked:
            outcome = "it is not published"
        post.notes = [f"It has been edited or decided on here, so {outcome}."]
    elif is_locked_now or (has_left and not is_older):
        post.notes = ["It is not for all readers on the old site, so it is held."]
        if holder:
            verbs.hold(article=article, digest=article.latest.digest, editor=holder, note=HOLD_NOTE)
    elif changed and not is_newer:
        post.notes = ["It differs in this export, which is no newer, so it stays as it is."]
    elif is_approved and post.locked:
        post.notes = [f"It is {IN_DOUBT}, so its changes on the old site are not added."]
    elif not post.left_out:
        post.notes = notes
        return True
    return False

"""What an export may still do to an article that an earlier run brought in."""

import hashlib

import msgspec
from django.contrib.auth.models import User

from editorial.decisions import imports, verbs
from editorial.models import Article
from editorial.vocabulary import State
from ingest.imports.posts import Post

HOLD_NOTE = "No longer public on the site that it was imported from."


def fingerprint(post: Post) -> str:
    """Of a post as it was exported. It stays the same when a scheduled post appears."""
    same = msgspec.structs.replace(post, scheduled=False, modified=None, site="", notes=[])
    return hashlib.sha256(msgspec.msgpack.encode(same)).hexdigest()[:32]


def is_outdated(article: Article, post: Post, holder: User | None, has_media: bool) -> bool:
    """Whether to convert the post again. If not, its notes become what the report should say.

    The `holder` holds an article that has since left the old site. A dry run has none.
    """
    before = article.importedpost
    changed = fingerprint(post) != before.fingerprint
    notes, post.notes = post.notes, []
    if article.state == State.ERASED or not (changed or (before.missing_pictures and has_media)):
        return False
    is_newer = bool(post.modified and before.modified and post.modified > before.modified)
    has_left = article.state in (State.PUBLIC, State.SCHEDULED) and (post.private or post.left_out)
    if not imports.untouched(Article.objects.filter(pk=article.pk)).exists():
        lacks = "its changes on the old site" if changed else "its missing pictures"
        post.notes = [f"It has been edited or decided on here, so {lacks} are not added."]
    elif changed and not is_newer:
        post.notes = ["It differs in this export, which is no newer, so it stays as it is."]
    elif has_left:
        post.notes = ["It is no longer public on the old site, so it is held."]
        if holder:
            verbs.hold(article=article, digest=article.latest.digest, editor=holder, note=HOLD_NOTE)
    elif not post.left_out:
        post.notes = notes
        return True
    return False

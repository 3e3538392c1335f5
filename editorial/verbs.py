"""What editors decide. Each verb carries the digest of the words that its editor was shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.contrib.auth.models import User
from django.dispatch import Signal
from django.utils import timezone

from editorial import gate, manuscripts, publishing, safeguards, search
from editorial.errors import Refused, StaleDigest
from editorial.locks import press
from editorial.models import (
    Article,
    AuditEntry,
    Decision,
    Manuscript,
    Press,
    Publication,
    Rendition,
    Site,
)
from editorial.roles import Can, require
from editorial.vocabulary import Origin, State, Verdict
from editorial.words import printable

LONGEST_NOTE = 2000

# Sent inside the transaction, with the `article`: whoever keeps a raw copy blanks it.
erasing = Signal()


def publish(
    *, article: Article, digest: str, editor: User, note: str = "", at: datetime | None = None
) -> Decision:
    """Approve the latest words, now or `at` a time. A note makes it a public correction."""
    with _deciding(article, digest, editor) as desk:
        _require_approvable(article, editor)
        if desk.withdrawal:
            raise Refused("This article is withdrawn. Reinstate it instead, with a public note.")
        if desk.approval and desk.approval.manuscript == article.manuscript_id and not note.strip():
            raise Refused("These words are approved already.")
        if at and at <= timezone.now():
            raise Refused("That time has passed. Choose a later one, or publish now.")
        return _record(article, Verdict.PUBLISH, editor, note, effective_at=at)


def reject(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    """Turn the latest words down. Any that were approved before them stay live."""
    with _deciding(article, digest, editor) as desk:
        if article.origin == Origin.FEED:
            raise Refused("A feed article cannot be rejected. Hold it or withdraw it instead.")
        if desk.approval and desk.approval.manuscript == article.manuscript_id and _shown(article):
            raise Refused("These words have been public. Hold or withdraw the article instead.")
        if desk.verdicts.get(article.latest.pk) == Verdict.REJECT:
            raise Refused("These words are rejected already.")
        return _record(article, Verdict.REJECT, editor, note)


def hold(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    """Keep an article off the site, with no notice, whatever versions follow.

    Holding it again says that a newer version has been seen, and changes nothing for it.
    """
    with _deciding(article, digest, editor) as desk:
        if desk.hold and not article.attention:
            raise Refused("This article is held already.")
        if article.state == State.REJECTED:
            raise Refused("This article is rejected, so there is nothing to hold.")
        return _record(article, Verdict.HOLD, editor, note)


def lift(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    with _deciding(article, digest, editor) as desk:
        if not desk.hold:
            raise Refused("This article is not held.")
        return _record(article, Verdict.LIFT, editor, note)


def withdraw(*, article: Article, digest: str, editor: User, note: str) -> Decision:
    """Replace a public article with a notice, everywhere, as this transaction commits.

    Withdrawing it again rewords the notice.
    """
    with _deciding(article, digest, editor):
        _require_note(note, "A withdrawal needs an explanation, which readers will see.")
        if article.origin != Origin.FEED and not _shown(article):
            raise Refused("This article has never been public. Reject it or hold it instead.")
        return _record(article, Verdict.WITHDRAW, editor, note)


def reinstate(*, article: Article, digest: str, editor: User, note: str) -> Decision:
    """End our own withdrawal. Unless it is a feed's, this approves the article's latest words."""
    with _deciding(article, digest, editor) as desk:
        _require_note(note, "A reinstatement needs a note, which readers will see.")
        if article.ruling and article.ruling.verdict == Verdict.WITHDRAW:
            raise Refused("The publisher withdrew this article, and only they can bring it back.")
        if not desk.withdrawal:
            raise Refused("This article is not withdrawn.")
        if article.origin != Origin.FEED:
            _require_approvable(article, editor)
        return _record(article, Verdict.REINSTATE, editor, note)


def keep(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    """End a conflict in favour of the words first seen."""
    with _deciding(article, digest, editor):
        if not article.rival_id:
            raise Refused("This article has no conflict.")
        Article.objects.filter(pk=article.pk).update(rival=None)
        return _record(article, Verdict.KEEP, editor, note)


def restore(*, article: Article, digest: str, editor: User, manuscript: Manuscript) -> Manuscript:
    """Make an earlier manuscript's words the latest. They need a decision of their own."""
    with _deciding(article, digest, editor, Can.DRAFT):
        if manuscript.article_id != article.pk:
            raise Refused("That manuscript belongs to another article.")
        if manuscript.digest == digest:
            raise Refused("These words are the latest already.")
        copy = manuscripts.Submission(
            manuscript.words, manuscript.markdown, manuscript.image, editor, manuscript.slug_stem
        )
        return manuscripts.submit(article, copy)


def erase(*, article: Article, digest: str, editor: User, reason: str = "") -> Decision:
    """Blank every word, image and note for good. The `reason` goes to the audit log."""
    with _deciding(article, digest, editor, Can.ERASE):
        Article.objects.filter(pk=article.pk).update(rival=None)
        decision = _record(article, Verdict.ERASE, editor, detail=printable(reason))
        for model, blanks in safeguards.ERASED.items():
            model._default_manager.filter(article=article).update(**blanks)
        Rendition.objects.filter(image__article=article).delete()
        search.forget(article.manuscripts.values_list("pk", flat=True))
        erasing.send(Article, article=article)
        Press.begin_epoch()
        article.refresh_from_db()
        return decision


def standing(article: Article) -> gate.Standing:
    """What the editors' decisions on this article add up to."""
    decisions = article.decisions.filter(editor__isnull=False).order_by("id")
    rulings = [gate.Ruling(*row) for row in decisions.values_list(*publishing.RULING)]
    return gate.standing(rulings, timezone.now())


@contextmanager
def _deciding(
    article: Article, digest: str, editor: User, permission: Can = Can.DECIDE
) -> Iterator[gate.Standing]:
    require(editor, permission)
    with press():
        article.refresh_from_db()
        if article.state == State.STAGED:
            raise Refused("This article is part of a snapshot that has not finished.")
        if article.state == State.ERASED:
            raise Refused("This article has been erased.")
        if digest != article.latest.digest:
            raise StaleDigest("That digest is stale: the words have changed since they were read.")
        yield standing(article)


def _record(
    article: Article,
    verdict: Verdict,
    editor: User,
    note: str = "",
    *,
    effective_at: datetime | None = None,
    detail: str = "",
) -> Decision:
    if len(note) > LONGEST_NOTE:
        raise Refused(f"A note can be {LONGEST_NOTE:,} characters long at most.")
    decision = article.decisions.create(
        manuscript=article.latest,
        digest=article.latest.digest,
        verdict=verdict,
        editor=editor,
        effective_at=effective_at,
        note=printable(note).strip(),
    )
    AuditEntry.write(editor, str(verdict.label), article, detail, decision)
    publishing.settle([article.pk])
    article.refresh_from_db()
    return decision


def _shown(article: Article) -> bool:
    return Publication.objects.filter(pk=article.pk).exists()


def _require_note(note: str, refusal: str) -> None:
    if not printable(note).strip():
        raise Refused(refusal)


def _require_approvable(article: Article, editor: User) -> None:
    manuscripts.require_open(article)
    if article.latest.author_id == editor.pk and Site.current().second_approver:
        raise Refused("You wrote these words last, so another editor must approve them.")

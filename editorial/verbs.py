"""What editors decide. Each verb carries the digest of the words that its editor was shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.contrib.auth.models import User
from django.dispatch import Signal

from editorial import manuscripts, publishing, safeguards, search
from editorial.dossier import Dossier
from editorial.errors import Refused, StaleDigest
from editorial.locks import press
from editorial.models import Article, AuditEntry, Decision, Manuscript, Press, Rendition
from editorial.roles import Can, require
from editorial.vocabulary import State, Verdict
from editorial.words import printable

LONGEST_NOTE = 2000

# Sent inside the transaction, with the `article`: whoever keeps a raw copy blanks it.
erasing = Signal()


def publish(
    *, article: Article, digest: str, editor: User, note: str = "", at: datetime | None = None
) -> Decision:
    """Approve the latest words, now or `at` a time. A note makes it a public correction."""
    with _deciding(article, digest, editor, Verdict.PUBLISH) as dossier:
        approval = dossier.desk.approval
        if approval and dossier.latest_is_approved and _tidy(note) in ("", approval.note):
            raise Refused("These words are approved already.")
        if at and at <= dossier.now:
            raise Refused("That time has passed. Choose a later one, or publish now.")
        Article.objects.filter(pk=article.pk).update(draft=False)
        return _record(article, Verdict.PUBLISH, editor, note, effective_at=at)


def reject(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    """Turn the latest words down. Any that were approved before them stay live."""
    with _deciding(article, digest, editor, Verdict.REJECT):
        Article.objects.filter(pk=article.pk).update(draft=False)
        return _record(article, Verdict.REJECT, editor, note)


def hold(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    """Keep an article off the site, with no notice, whatever versions follow.

    Holding it again says that a newer version has been seen, and changes nothing for it.
    """
    with _deciding(article, digest, editor, Verdict.HOLD):
        return _record(article, Verdict.HOLD, editor, note)


def lift(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    with _deciding(article, digest, editor, Verdict.LIFT):
        return _record(article, Verdict.LIFT, editor, note)


def withdraw(*, article: Article, digest: str, editor: User, note: str) -> Decision:
    """Replace a public article with a notice, everywhere, as this transaction commits.

    Withdrawing it again rewords the notice, or says that a newer version has been seen.
    """
    with _deciding(article, digest, editor, Verdict.WITHDRAW):
        if not _tidy(note):
            raise Refused("A withdrawal needs an explanation, which readers will see.")
        return _record(article, Verdict.WITHDRAW, editor, note)


def reinstate(*, article: Article, digest: str, editor: User, note: str) -> Decision:
    """End our own withdrawal. Unless it is a feed's, this approves the article's latest words."""
    with _deciding(article, digest, editor, Verdict.REINSTATE):
        if not _tidy(note):
            raise Refused("A reinstatement needs a note, which readers will see.")
        Article.objects.filter(pk=article.pk).update(draft=False)
        return _record(article, Verdict.REINSTATE, editor, note)


def keep(*, article: Article, digest: str, editor: User, note: str = "") -> Decision:
    """End a conflict in favour of the words first seen."""
    with _deciding(article, digest, editor, Verdict.KEEP):
        Article.objects.filter(pk=article.pk).update(rival=None)
        return _record(article, Verdict.KEEP, editor, note)


def restore(*, article: Article, digest: str, editor: User, manuscript: Manuscript) -> Manuscript:
    """Make an earlier manuscript's words the latest. They need a decision of their own."""
    with _unchanged(article, digest, editor, Can.DRAFT):
        if manuscript.article_id != article.pk:
            raise Refused("That manuscript belongs to another article.")
        if manuscript.digest == digest:
            raise Refused("These words are the latest already.")
        copy = manuscripts.Submission(
            manuscript.words, manuscript.markdown, manuscript.image, editor, manuscript.slug_stem
        )
        restored = manuscripts.submit(article, copy, draft=article.draft)
        AuditEntry.write(editor, "Restored a manuscript", article, f"Digest {restored.digest}")
        return restored


def erase(*, article: Article, digest: str, editor: User, reason: str = "") -> Decision:
    """Blank every word, image and note for good. The `reason` goes to the audit log."""
    with _deciding(article, digest, editor, Verdict.ERASE, Can.ERASE):
        Article.objects.filter(pk=article.pk).update(rival=None, draft=False)
        decision = _record(article, Verdict.ERASE, editor, detail=_tidy(reason))
        for model, blanks in safeguards.ERASED.items():
            model._default_manager.filter(article=article).update(**blanks)
        Rendition.objects.filter(image__article=article).delete()
        search.forget(article.manuscripts.values_list("pk", flat=True))
        erasing.send(Article, article=article)
        Press.begin_epoch()
        article.refresh_from_db()
        return decision


@contextmanager
def _deciding(
    article: Article, digest: str, editor: User, verdict: Verdict, permission: Can = Can.DECIDE
) -> Iterator[Dossier]:
    with _unchanged(article, digest, editor, permission):
        dossier = Dossier(article)
        dossier.require(verdict, editor)
        yield dossier


@contextmanager
def _unchanged(article: Article, digest: str, editor: User, permission: Can) -> Iterator[None]:
    """Hold the press, if the editor has the permission and has seen the latest words."""
    require(editor, permission)
    with press():
        article.refresh_from_db()
        if article.state == State.STAGED:
            raise Refused("This article is part of a snapshot that has not finished.")
        if digest != article.latest.digest:
            raise StaleDigest("That digest is stale: the words have changed since they were read.")
        yield


def _record(
    article: Article,
    verdict: Verdict,
    editor: User,
    note: str = "",
    *,
    effective_at: datetime | None = None,
    detail: str = "",
) -> Decision:
    decision = article.decisions.create(
        manuscript=article.latest,
        digest=article.latest.digest,
        verdict=verdict,
        editor=editor,
        effective_at=effective_at,
        note=_tidy(note),
    )
    AuditEntry.write(editor, str(verdict.label), article, detail, decision)
    publishing.settle([article.pk])
    article.refresh_from_db()
    return decision


def _tidy(note: str) -> str:
    note = printable(note).replace("\r\n", "\n").strip()
    if len(note) > LONGEST_NOTE:
        raise Refused(f"A note can be {LONGEST_NOTE:,} characters long at most.")
    return note

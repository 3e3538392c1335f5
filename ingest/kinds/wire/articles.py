"""Making an item an article, and keeping the article in step. Call these in `publication_lock`."""

from editorial.manuscripts import submissions
from editorial.manuscripts.html_to_markdown import convert
from editorial.models import Article, Decision
from editorial.publishing import publications
from editorial.teamwork.notifications import notify_editors
from editorial.teamwork.reasons import Reason
from editorial.vocabulary import State, Verdict
from ingest.kinds.wire.models import Item
from ingest.kinds.wire.origin import WIRE
from ingest.kinds.wire.versions import Status


def create(item: Item, *, draft: bool) -> Article:
    article = Article(
        key=item.key,
        origin=WIRE.name,
        source=item.connection.name,
        scope=f"wire {item.connection_id}",
        upstream_id=item.upstream_id,
        default_section=item.section,
        available=item.status != Status.WITHHELD,
        embargo=item.embargo,
    )
    submissions.submit(article, _submission(item), draft=draft)
    _record_embargo(article)
    if item.status == Status.KILLED:
        _kill(article)
        article.save(update_fields=["ruling", "draft"])
        publications.derive_and_store([article.pk])
        article.refresh_from_db()
    item.article = article
    item.save(update_fields=["article"])
    return article


def follow(item: Item, *, digest: str, status: str) -> None:
    """Pass on what has changed since the item had this `digest` and `status`."""
    article = item.article
    assert article
    was, killed = article.state, item.status == Status.KILLED
    # A poll may still be under way when its wire is retired.
    article.available = item.status != Status.WITHHELD and (
        article.available or not item.connection.retired
    )
    if article.embargo != item.embargo:
        article.embargo = item.embargo
        _record_embargo(article)
    if not killed:
        article.ruling = None  # Its withdrawal stands until an editor ends it.
    elif status != Status.KILLED:
        _kill(article)
    article.save(update_fields=["available", "embargo", "ruling", "draft"])
    rejected = article.decisions.filter(verdict=Verdict.REJECT, digest=item.digest)
    if item.digest != digest and not killed and not rejected.exists():
        submissions.submit(article, _submission(item))
    publications.derive_and_store([article.pk])
    article.refresh_from_db()
    if was != State.REJECTED and (news := _news(item, status, was, article.state)):
        notify_editors(Reason.WITHDRAWN, article=article, text=f"{article.source} {news}")


def _kill(article: Article) -> None:
    """The agency's own explanation may quote the story, so readers get only our fixed notice."""
    ours = article.decisions.filter(verdict=Verdict.WITHDRAW).order_by("pk").last()
    article.draft = False
    note = ours.note if ours and article.state == State.WITHDRAWN else ""
    article.ruling = _record(article, Verdict.WITHDRAW, note=note)


def _record_embargo(article: Article) -> None:
    """Its end may become the date of publication, which the signed log must vouch for."""
    if article.embargo:
        _record(article, Verdict.PRIVATE, effective_at=article.embargo)


def _record(article: Article, verdict: Verdict, **details: object) -> Decision:
    """The agency's decision. Not every agency numbers its versions, so we do."""
    words, version = article.latest, article.decisions.count() + 1
    return article.decisions.create(
        manuscript=words, digest=words.digest, verdict=verdict, version=version, **details
    )


def _news(item: Item, status: str, was: str, now: str) -> str:
    if item.status == status:
        embargoed = (was, now) == (State.PUBLIC, State.SCHEDULED)
        return "has embargoed a story that was public" if embargoed else ""
    if item.status == Status.KILLED:  # If it was public, its event tells them.
        return "" if was == State.PUBLIC else "has killed a story"
    if item.status == Status.WITHHELD:
        return "is withholding a story"
    return "has made a story usable again"


def _submission(item: Item) -> submissions.Submission:
    words = item.as_words
    return submissions.Submission(words, convert(words.body))

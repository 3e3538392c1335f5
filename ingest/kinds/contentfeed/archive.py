"""Reading and writing articles' files, a batch at a time, in a fixed number of queries."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from django.db.models import QuerySet
from msgspec import Struct
from msgspec.structs import replace

from editorial.database import bulk
from editorial.manuscripts import submissions
from editorial.models import Article, Decision, Manuscript
from editorial.models.articles import new_key
from editorial.vocabulary import Origin, State, Verdict
from ingest.kinds.contentfeed.deliveries import Delivery, TakeDown
from ingest.kinds.contentfeed.models import Copy
from ingest.kinds.contentfeed.versions import File, Version
from ingest.models import Connection


class Filing(Struct):
    delivery: Delivery
    file: File
    copy: Version | None  # None for an older version, which is not kept.


def open_files(articles: QuerySet[Article]) -> dict[str, File | None]:
    """By upstream id. An erased article has none, so nothing can bring it back."""
    rows = articles.values_list("id", "upstream_id", "state", "ruling", "conflicting", named=True)
    files = {row.id: File(article=row.id, staged=row.state == State.STAGED) for row in rows}
    versions = {}
    for copy in (
        Decision.objects.filter(article__in=files, copy__isnull=False)
        .order_by("id")
        .values_list(
            *("id", "article", "manuscript", "version", "verdict", "reference", "digest"),
            *("note", "copy__details", "copy__fingerprint", "copy__contested"),
            named=True,
        )
    ):
        versions[copy.id] = Version(
            number=copy.version or 0,
            verdict=copy.verdict,
            reference=copy.reference,
            digest=copy.digest,
            note=copy.note,
            details=copy.copy__details,
            fingerprint=copy.copy__fingerprint,
            contested=copy.copy__contested,
            decision=copy.id,
            manuscript=copy.manuscript,
        )
        files[copy.article].versions.append(versions[copy.id])
    for row in rows:
        files[row.id].ruling, files[row.id].conflicting = (
            versions.get(row.ruling),
            versions.get(row.conflicting),
        )
    _read_texts(files.values())
    return {row.upstream_id: None if row.state == State.ERASED else files[row.id] for row in rows}


def known_files(connection: Connection, ids: Collection[str]) -> dict[str, File | None]:
    return open_files(Article.objects.filter(scope=_scope(connection), upstream_id__in=ids))


def file_away(connection: Connection, deliveries: Sequence[Delivery]) -> list[Filing]:
    """Keep whatever is new in these deliveries. That changes nothing for readers or editors."""
    files = _files_for(connection, dict.fromkeys(given.upstream_id for given in deliveries))
    filings, fresh = [], []
    for given in deliveries:
        if not (file := files[given.upstream_id]):
            continue
        new = Version(
            number=given.version,
            verdict=given.verdict,
            reference=given.reference,
            digest=given.digest,
            note=given.note,
            details=given.details,
            fingerprint=given.fingerprint,
        )
        copy = next((version for version in file.versions if version.repeats(new)), None)
        if not copy and (file.staged or not file.ruling or given.version >= file.ruling.number):
            copy = new
            file.versions.append(copy)
            fresh.append((given, file, copy))
        filings.append(Filing(given, file, copy))
    _store_manuscripts(fresh)
    _store_decisions(
        [(file, copy, given.decided_at, given.effective_at) for given, file, copy in fresh]
    )
    _read_texts(file for file in files.values() if file)
    return filings


def file_take_downs(take_downs: Iterable[tuple[TakeDown, File]]) -> list[tuple[File, Version]]:
    """Keep each new verdict as a decision on the words that we have already."""
    copies, fresh = [], []
    for given, file in take_downs:
        if not given.verdict or not file.ruling or given.version < file.ruling.number:
            continue
        said = (given.version, given.verdict)
        copy = next((v for v in file.versions if (v.number, v.verdict) == said), None)
        if not copy:
            copy = Version(
                number=given.version,
                verdict=given.verdict,
                reference=given.reference,
                digest=file.ruling.digest,
                manuscript=file.ruling.manuscript,
                note=given.note if given.verdict == Verdict.WITHDRAW else "",
                details={},
                fingerprint="",
            )
            file.versions.append(copy)
            fresh.append((file, copy, given.decided_at, None))
        copies.append((file, copy))
    _store_decisions(fresh)
    return copies


def save(files: Iterable[File]) -> list[int]:
    """Write down what judging has changed. Returns those articles."""
    changed = {file.article: file for file in files if file.changed}
    rows = [
        {
            "id": file.article,
            "manuscript_id": file.ruling.manuscript,
            "ruling_id": file.ruling.decision,
            "conflicting_id": file.conflicting.decision if file.conflicting else None,
        }
        for file in changed.values()
        if file.ruling
    ]
    bulk.update(Article, rows)
    contested = [v.decision for file in changed.values() for v in file.versions if v.contested]
    Copy.objects.filter(pk__in=contested).update(contested=True)
    return list(changed)


def _scope(connection: Connection) -> str:
    return f"organization:{connection.organization}"


def _read_texts(files: Iterable[File]) -> None:
    versions = [v for file in files for v in file.with_shared_approvals() if not v.text]
    stored = Manuscript.objects.in_bulk({version.manuscript for version in versions})
    for version in versions:
        version.text = replace(stored[version.manuscript].words, tags=(), language="").digest


def _files_for(connection: Connection, ids: Collection[str]) -> dict[str, File | None]:
    files = known_files(connection, ids)
    new = [id for id in ids if id not in files]
    shared = {"origin": Origin.FEED, "source": connection.name, "scope": _scope(connection)}
    keys = bulk.insert(Article, [shared | {"upstream_id": id, "key": new_key()} for id in new])
    return files | {id: File(article=key, staged=True) for id, key in zip(new, keys, strict=True)}


def _store_manuscripts(fresh: list[tuple[Delivery, File, Version]]) -> None:
    """Versions of an article that have the same words share one manuscript."""
    ids = {
        (file.article, version.digest): version.manuscript
        for _, file, _ in fresh
        for version in file.versions
        if version.manuscript
    }
    new = {
        (file.article, given.digest): (file.article, submissions.Submission(given.words))
        for given, file, _ in fresh
        if (file.article, given.digest) not in ids
    }
    ids.update(zip(new, submissions.store(list(new.values())), strict=True))
    for given, file, copy in fresh:
        copy.manuscript = ids[file.article, given.digest]


def _store_decisions(fresh: Sequence[tuple[File, Version, datetime, datetime | None]]) -> None:
    decisions = [
        {
            "article_id": file.article,
            "manuscript_id": copy.manuscript,
            "digest": copy.digest,
            "verdict": copy.verdict,
            "decided_at": decided_at,
            "effective_at": effective_at,
            "version": copy.number,
            "reference": copy.reference,
            "note": copy.note,
        }
        for file, copy, decided_at, effective_at in fresh
    ]
    copies = []
    for (_, copy, *_), id in zip(fresh, bulk.insert(Decision, decisions), strict=True):
        copy.decision = id
        copies.append({"decision_id": id, "fingerprint": copy.fingerprint, "details": copy.details})
    bulk.insert(Copy, copies)

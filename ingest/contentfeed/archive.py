"""Reading and writing articles' files, a batch at a time, in a fixed number of queries."""

from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet
from msgspec import Struct

from editorial import bulk, manuscripts
from editorial.models import Article, Decision
from editorial.models.articles import new_key
from editorial.vocabulary import Origin, State
from ingest.contentfeed.deliveries import Delivery
from ingest.contentfeed.models import Copy
from ingest.contentfeed.versions import File, Version
from ingest.models import Connection


class Filing(Struct):
    delivery: Delivery
    file: File
    copy: Version | None  # None for an older version, which is not kept.


def open_files(articles: QuerySet[Article]) -> dict[str, File | None]:
    """By upstream id. An erased article has none, so nothing can bring it back."""
    rows = articles.values_list("id", "upstream_id", "state", "ruling", "rival", named=True)
    files = {row.id: File(article=row.id, staged=row.state == State.STAGED) for row in rows}
    versions = {}
    for copy in (
        Decision.objects.filter(article__in=files, copy__isnull=False)
        .order_by("id")
        .values_list(
            *("id", "article", "manuscript", "version", "verdict", "reference", "digest"),
            *("copy__fingerprint", "copy__contested"),
            named=True,
        )
    ):
        versions[copy.id] = Version(
            number=copy.version or 0,
            fingerprint=copy.copy__fingerprint,
            verdict=copy.verdict,
            reference=copy.reference,
            digest=copy.digest,
            contested=copy.copy__contested,
            decision=copy.id,
            manuscript=copy.manuscript,
        )
        files[copy.article].versions.append(versions[copy.id])
    for row in rows:
        files[row.id].ruling, files[row.id].rival = (
            versions.get(row.ruling),
            versions.get(row.rival),
        )
    return {row.upstream_id: None if row.state == State.ERASED else files[row.id] for row in rows}


def file_away(connection: Connection, deliveries: Sequence[Delivery]) -> list[Filing]:
    """Keep whatever is new in these deliveries. That changes nothing for readers or editors."""
    files = _files_for(connection, dict.fromkeys(given.upstream_id for given in deliveries))
    filings, fresh = [], []
    for given in deliveries:
        if not (file := files[given.upstream_id]):
            continue
        copy = next((v for v in file.versions if v.fingerprint == given.fingerprint), None)
        filings.append(Filing(given, file, copy))
        if not copy and (file.staged or not file.ruling or given.version >= file.ruling.number):
            filings[-1].copy = copy = Version(
                number=given.version,
                fingerprint=given.fingerprint,
                verdict=given.verdict,
                reference=given.reference,
                digest=given.digest,
            )
            file.versions.append(copy)
            fresh.append((given, file, copy))
    _store_manuscripts(fresh)
    _store_decisions(fresh)
    return filings


def save(files: Iterable[File]) -> list[int]:
    """Write down what judging has changed. Returns those articles."""
    changed = {file.article: file for file in files if file.changed}
    rows = [
        {
            "id": file.article,
            "manuscript_id": file.ruling.manuscript,
            "ruling_id": file.ruling.decision,
            "rival_id": file.rival.decision if file.rival else None,
        }
        for file in changed.values()
        if file.ruling
    ]
    bulk.update(Article, rows)
    contested = [v.decision for file in changed.values() for v in file.versions if v.contested]
    Copy.objects.filter(pk__in=contested).update(contested=True)
    return list(changed)


def _files_for(connection: Connection, ids: Collection[str]) -> dict[str, File | None]:
    scope = f"organization:{connection.organization}"
    files = open_files(Article.objects.filter(scope=scope, upstream_id__in=ids))
    new = [id for id in ids if id not in files]
    shared = {"origin": Origin.FEED, "source": connection.name, "scope": scope}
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
        (file.article, given.digest): (file.article, manuscripts.Submission(given.words))
        for given, file, _ in fresh
        if (file.article, given.digest) not in ids
    }
    ids.update(zip(new, manuscripts.store(list(new.values())), strict=True))
    for given, file, copy in fresh:
        copy.manuscript = ids[file.article, given.digest]


def _store_decisions(fresh: list[tuple[Delivery, File, Version]]) -> None:
    decisions = [
        {
            "article_id": file.article,
            "manuscript_id": copy.manuscript,
            "digest": given.digest,
            "verdict": given.verdict,
            "decided_at": given.decided_at,
            "effective_at": given.effective_at,
            "version": given.version,
            "reference": given.reference,
            "note": given.note,
        }
        for given, file, copy in fresh
    ]
    copies = []
    for (given, _, copy), id in zip(fresh, bulk.insert(Decision, decisions), strict=True):
        copy.decision = id
        copies.append(
            {"decision_id": id, "fingerprint": given.fingerprint, "details": given.details}
        )
    bulk.insert(Copy, copies)

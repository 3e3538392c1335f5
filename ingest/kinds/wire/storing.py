"""What a version that arrives does to its item, and to the item's article if it has one."""

import copy
from collections import Counter
from collections.abc import Iterable

import msgspec
from django.utils import timezone

from editorial.database import bulk
from editorial.database.locks import publication_lock
from editorial.manuscripts.words import one_line, printable
from editorial.search.folding import fold
from editorial.vocabulary import State
from ingest.kinds.wire import articles, search
from ingest.kinds.wire.models import Item
from ingest.kinds.wire.versions import Status, Unreadable, Version, hashed, short_id
from ingest.models import Connection

BATCH = 50  # A withdrawal from elsewhere waits for one batch at most.
MOST_FINGERPRINTS = 50
COLUMNS = [field.attname for field in Item._meta.concrete_fields if not field.primary_key]


def store(connection: Connection, found: Iterable[Version | Unreadable]) -> Counter[str]:
    """Returns how many were new, changed and unreadable."""
    counts: Counter[str] = Counter()
    for batch in bulk.batches(found, BATCH):
        # It is worked out before the lock is taken, and most are repeats, which need none.
        known, tally = _known(connection, batch), Counter[str]()
        if changed := _changes(connection, batch, known, tally):
            with publication_lock():
                if known or _known(connection, batch):  # They may have changed since.
                    tally.clear()
                    changed = _changes(connection, batch, _known(connection, batch), tally)
                _write(changed)
            counts += tally
    return counts


def forget_faults(connection: Connection, names: Iterable[str]) -> None:
    """These files have been mended."""
    for batch in bulk.batches(names):
        identities = [_identity(Unreadable(name, "")) for name in batch]
        mended = Item.objects.filter(connection=connection, identity__in=identities)
        if mended.exists():
            mended.delete()


def _identity(found: Version | Unreadable) -> str:
    if isinstance(found, Version):
        return hashed(found.id)
    return hashed(f"\n{found.name or found.raw}")  # No id holds a newline.


def _known(connection: Connection, batch: list[Version | Unreadable]) -> list[Item]:
    known = Item.objects.filter(connection=connection, identity__in=map(_identity, batch))
    return list(known.select_related("article"))


def _changes(
    connection: Connection,
    batch: list[Version | Unreadable],
    known: list[Item],
    counts: Counter[str],
) -> list[Item]:
    """Each item that would change, as it would then be."""
    items = {item.identity: item for item in known}
    changed = {}
    for found in batch:
        identity = _identity(found)
        before = items.get(identity)
        item = copy.copy(before) if before else Item(connection=connection, identity=identity)
        if isinstance(found, Unreadable):
            differs, outcome = _take_fault(item, found), "unreadable"
        else:
            differs, outcome = _take_version(item, found), "changed" if before else "new"
        if differs:
            items[identity] = changed[identity] = item
            counts[outcome] += item.listed
    return list(changed.values())


def _take_fault(item: Item, found: Unreadable) -> bool:
    fingerprint = hashed(found.reason + found.raw)
    if item.fingerprints == [fingerprint]:
        return False
    item.fingerprints, item.listed, item.received_at = [fingerprint], True, timezone.now()
    item.upstream_id = short_id(found.name)
    item.title = item.upstream_id or "An item with no id"
    item.fault, item.raw = one_line(found.reason)[:500], printable(found.raw)
    item.terms = " ".join(fold(f"unreadable {item.title}"))
    return True


def _take_version(item: Item, version: Version) -> bool:
    order = version.compared_with(item.number, item.dated)
    if (order or 0) < 0 or (item.article and item.article.state == State.ERASED):
        return False
    before = item.status, item.embargo, item.number, item.dated, item.fingerprints
    is_newer = order == 1
    # One that is merely unreadable leaves no mark, so that it can be mended under its number.
    is_sound = version.words or {version.status, item.status} != {Status.USABLE}
    item.status = _status_after(item, version, order)
    if is_newer and version.words and version.status == Status.USABLE:
        item.embargo = version.embargo
    else:  # Only a newer version can shorten an embargo, unless the agency never says which is.
        ends = [version.embargo] if _is_unmarked(version) else [version.embargo, item.embargo]
        item.embargo = max(filter(None, ends), default=None)
    if is_sound:
        item.number, item.dated = version.number or item.number, version.dated or item.dated
    if version.words and _has_new_words(item, version, order):
        item.fingerprints = [*item.fingerprints, version.fingerprint][-MOST_FINGERPRINTS:]
        item.words, item.digest = msgspec.to_builtins(version.words), version.words.digest
        item.upstream_id, item.title = version.id, version.words.title
        item.section, item.terms = version.section, search.terms_of(version.words)
        item.listed, item.received_at = True, timezone.now()
    if item.listed and (version.notes or is_newer):
        item.notes = version.notes
    return before != (item.status, item.embargo, item.number, item.dated, item.fingerprints)


def _status_after(item: Item, version: Version, order: int | None) -> str:
    """When in doubt about the order, an item goes off the site or stays off."""
    if order == 1 or version.status == Status.KILLED or item.status == Status.USABLE:
        return version.status
    return (
        version.status if item.status == Status.WITHHELD and _is_unmarked(version) else item.status
    )


def _is_unmarked(version: Version) -> bool:
    """Then the order of arrival is all there is to go by."""
    return bool(version.words) and not (version.number or version.dated)


def _has_new_words(item: Item, version: Version, order: int | None) -> bool:
    """The text of a take-down is often only a notice, so it replaces no story."""
    if item.status == Status.KILLED or not item.fingerprints:
        return item.status != Status.KILLED
    if item.status == Status.WITHHELD or order == 0:
        return False
    return version.fingerprint not in (item.fingerprints[-1:] if order else item.fingerprints)


def _write(items: list[Item]) -> None:
    stored = Item.objects.filter(pk__in=[item.pk for item in items if item.pk])
    before = {item.pk: item for item in stored.only("digest", "status", "received_at")}
    arrived = []
    for item in items:
        old = before.get(item.pk)
        if old and item.article:
            articles.follow(item, digest=old.digest, status=old.status)
        if old and old.received_at == item.received_at:
            item.save()
        else:
            arrived.append(item)
    Item.objects.filter(pk__in=[item.pk for item in arrived if item.pk]).delete()
    bulk.insert(Item, [{name: getattr(item, name) for name in COLUMNS} for item in arrived])

"""Clearing erased words out of the database's files, where old copies of their rows linger."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import OperationalError, connection, transaction
from django.db.models import Exists, OuterRef

from editorial.database.locks import named_lock
from editorial.models import Article, AuditEntry, Decision
from editorial.vocabulary import State, Verdict
from portal.audit_actions import MaintenanceAction

# Rewriting holds up withdrawals, so it is done only where it takes a few seconds at most.
LARGEST_FILE = 128 * 2**20
LARGEST_TABLE = 32 * 2**20
LOCK_WAIT = 1000  # Milliseconds to wait for other sessions. Writers queue behind this wait.
LOCK_NOT_AVAILABLE = "55P03"


class OldRowsInUse(Exception):
    """A reader from before the erasure, such as a backup, still needs the old rows."""


def purge() -> None:
    """Runs after each erasure, and again with housekeeping until the audit log says it is done."""
    if connection.in_atomic_block or not _unpurged():
        return
    with named_lock("purge", wait=False) as alone:
        if not (alone and (erasures := _unpurged())):
            return
        try:
            left = _purge_sqlite() if connection.vendor == "sqlite" else _purge_postgresql(erasures)
        except OldRowsInUse:
            return
        with transaction.atomic():
            for erasure in erasures:
                AuditEntry.write(
                    "The portal", MaintenanceAction.PURGED, erasure.article, left, erasure
                )


def _unpurged() -> list[Decision]:
    return list(
        Decision.objects.filter(
            ~Exists(
                AuditEntry.objects.filter(decision=OuterRef("pk"), action=MaintenanceAction.PURGED)
            ),
            article__in=Article.objects.filter(state=State.ERASED),
            verdict=Verdict.ERASE,
        )
    )


def _purge_sqlite() -> str:
    """`secure_delete` has zeroed the rows, but the log holds their pages as they were."""
    if _value("SELECT count(*) FROM sqlite_master WHERE name = 'sqlite_stat4'"):
        _value("DELETE FROM sqlite_stat4")  # In some builds, ANALYZE keeps samples of each index.
    _empty_the_log()
    size = _value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    if size > LARGEST_FILE:
        return "Too large to rewrite now: run VACUUM to be sure of its pages' unused space."
    _value("VACUUM")  # A row that once moved between pages may have left a copy in a gap.
    _empty_the_log()
    return ""


def _empty_the_log() -> None:
    with _short_lock_wait("PRAGMA busy_timeout", "PRAGMA busy_timeout = {}"):
        if _value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise OldRowsInUse


def _purge_postgresql(erasures: list[Decision]) -> str:
    """Only VACUUM FULL overwrites dead rows. A plain VACUUM frees their space for later ones."""
    if _value(
        "SELECT count(*) FROM pg_stat_activity, editorial_decision AS erasure"
        " WHERE erasure.id = ANY(%s) AND (datname = current_database() OR datname IS NULL)"
        " AND greatest(age(backend_xmin), age(backend_xid)) >= age(erasure.xmin)",
        [erasure.pk for erasure in erasures],
    ):
        raise OldRowsInUse
    tables = [*connection.introspection.django_table_names(only_existing=True), "editorial_search"]
    large = [
        table
        for table in sorted(tables)
        if _value("SELECT pg_total_relation_size(%s)", table) > LARGEST_TABLE
    ]
    with _short_lock_wait("SHOW lock_timeout", "SET lock_timeout = '{}'"):
        try:
            for table in tables:
                _value(f"VACUUM (ANALYZE, FULL {table not in large}) {table}")
            _value("VACUUM FULL pg_statistic")  # The planner keeps samples of each column.
        except OperationalError as error:
            if getattr(error.__cause__, "sqlstate", None) == LOCK_NOT_AVAILABLE:
                raise OldRowsInUse from None
            raise
    return f"Too large to rewrite now: run VACUUM FULL {', '.join(large)}." if large else ""


@contextmanager
def _short_lock_wait(read: str, write: str) -> Iterator[None]:
    usual = _value(read)
    _value(write.format(LOCK_WAIT))
    try:
        yield
    finally:
        _value(write.format(usual))


def _value(statement: str, *parameters: object) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, parameters)  # type: ignore[arg-type]
        return cursor.fetchone()[0] if cursor.description else None

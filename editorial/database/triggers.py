"""Triggers that make the database refuse to change or delete the record, but for an erasure.

SQLite drops a table's triggers when it rebuilds it, so they are installed after each migration run.
"""

from collections.abc import Iterator

from django.db import connection, models, transaction

from editorial.manuscripts.words import FIELDS
from editorial.models import (
    AuditEntry,
    Decision,
    Filing,
    Image,
    ImageUse,
    Manuscript,
    PublicationEvent,
    Rendition,
)

# An erasure resets every other column of a manuscript, so a new one is erased by default.
KEPT = {"id", "article", "digest", "author", "created_at"}
KEPT |= {name for name, field in FIELDS.items() if field.survives_erasure}
_BLANKS = {f.attname: f.get_default() for f in Manuscript._meta.fields if f.name not in KEPT}
# The only change that a row may undergo, and only once its article has an erase decision.
ERASED: dict[type[models.Model], dict[str, object]] = {
    Manuscript: _BLANKS | {"erased": True},
    Decision: {"note": ""},
    Filing: {"section": "", "image_alt": "", "image_credit": ""},
}
GUARDED = (Manuscript, Decision, Filing, AuditEntry, Image, ImageUse, Rendition, PublicationEvent)


def install() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        remove()
        for table, event, allowed in _rules():
            name, message = f"{table}_no_{event}", f"{table} is a record: {event} refused"
            if connection.vendor == "sqlite":
                cursor.execute(
                    f"CREATE TRIGGER {name} BEFORE {event} ON {table} WHEN NOT ({allowed})"
                    f" BEGIN SELECT RAISE(ABORT, '{message}'); END"
                )
                continue
            each = "STATEMENT" if event == "truncate" else "ROW"
            cursor.execute(
                f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                f" IF {allowed} THEN RETURN COALESCE(NEW, OLD); END IF;"
                f" RAISE integrity_constraint_violation USING MESSAGE = '{message}'; END $$;"
                f"CREATE TRIGGER {name} BEFORE {event} ON {table}"
                f" FOR EACH {each} EXECUTE FUNCTION {name}()"
            )


def remove() -> None:
    with connection.cursor() as cursor:
        for table, event, _ in _rules():
            if connection.vendor == "sqlite":
                cursor.execute(f"DROP TRIGGER IF EXISTS {table}_no_{event}")
            else:
                cursor.execute(f"DROP FUNCTION IF EXISTS {table}_no_{event} CASCADE")


def missing() -> list[str]:
    """The names of the triggers that are gone, or switched off."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            if connection.vendor == "sqlite"
            else "SELECT tgname FROM pg_trigger"
            " WHERE tgenabled IN ('O', 'A') AND pg_table_is_visible(tgrelid)"
        )
        present = {name for (name,) in cursor.fetchall()}
    return sorted({f"{table}_no_{event}" for table, event, _ in _rules()} - present)


def _rules() -> Iterator[tuple[str, str, str]]:
    """Each table and event, with the condition under which it is allowed."""
    may_delete: dict[type[models.Model], str] = {
        ImageUse: _is_erased("OLD.article_id"),
        Rendition: "NOT EXISTS (SELECT 1 FROM editorial_imageuse WHERE image_id = OLD.image_id)",
    }
    for model in GUARDED:
        table = model._meta.db_table
        yield table, "update", _is_erasure(model) if model in ERASED else "FALSE"
        yield table, "delete", may_delete.get(model, "FALSE")
        if connection.vendor == "postgresql":
            yield table, "truncate", "FALSE"
        else:  # INSERT OR REPLACE would delete the old row without firing a trigger.
            key = model._meta.pk.column
            yield table, "insert", f"NOT EXISTS (SELECT 1 FROM {table} WHERE {key} = NEW.{key})"


def _is_erased(article: str) -> str:
    return (
        f"EXISTS (SELECT 1 FROM editorial_decision WHERE article_id = {article}"
        " AND verdict = 'erase')"
    )


def _is_erasure(model: type[models.Model]) -> str:
    same = "IS" if connection.vendor == "sqlite" else "IS NOT DISTINCT FROM"
    blanks = {name: _literal(value) for name, value in ERASED[model].items()}
    columns = [str(field.column) for field in model._meta.concrete_fields]
    kept = [f'NEW."{name}" {same} {blanks.get(name) or "OLD." + name}' for name in columns]
    return " AND ".join([_is_erased("OLD.article_id"), *kept])


def _literal(value: object) -> str:
    if value is None:
        return "NULL"
    return str(value) if isinstance(value, int) else f"'{value}'"

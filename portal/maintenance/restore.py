import io
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from django.apps.registry import Apps
from django.contrib.auth.models import Group, Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from editorial.database import bulk, triggers
from editorial.database.locks import named_lock, publication_lock
from editorial.errors import Refused
from editorial.models import AuditEntry, Manuscript, Site, SiteVersion
from editorial.roles import OPERATOR
from editorial.search import fulltext
from editorial.signedlog.models import Log
from portal.audit_actions import MaintenanceAction
from portal.maintenance import keys
from portal.maintenance.backup_format import (
    FORMAT,
    BackupTable,
    Manifest,
    backed_up_models,
    open_backup,
    table_file,
)

# What migrating and serving put into a portal that nobody has used.
SEEDED = (Site, ContentType, Permission, Group, Group.permissions.through, Log)
BYTES_AT_ONCE = 2 * 2**20
AS_TEXT = (models.DateField, models.DurationField, models.UUIDField)


def restore(path: Path) -> tuple[Manifest, str]:
    """Fill an empty portal, closed to readers. The rows go in whole or not at all.

    Beside the manifest, it returns which secrets must be entered again.
    """
    with named_lock("migrate"), open_backup(path) as (archive, manifest):
        _require_empty()
        loader = MigrationLoader(connection)
        if manifest.format != FORMAT or not set(manifest.migrations) <= set(loader.graph.nodes):
            raise Refused(f"A newer Imprimatur ({manifest.version}) wrote {path}. Upgrade first.")
        older = set(manifest.migrations) != set(loader.graph.leaf_nodes())
        if older:  # Load its rows into the schema that they came from, then migrate forward.
            triggers.remove()
            MigrationExecutor(connection).migrate(manifest.migrations)
        with connection.constraint_checks_disabled(), transaction.atomic():
            _load(archive, manifest, loader.project_state(manifest.migrations).apps)
            if not older:
                return manifest, _finish(path)
        call_command("migrate", interactive=False, verbosity=0)
        with publication_lock():
            return manifest, _finish(path)


def _require_empty() -> None:
    for model in backed_up_models():
        if model not in SEEDED and model._base_manager.exists():
            raise Refused(
                f"This portal holds data ({model._meta.verbose_name_plural}), so nothing was "
                "changed. Restore into a new PORTAL_DATA_DIR or an empty database."
            )


def _load(archive: zipfile.ZipFile, manifest: Manifest, schema: Apps) -> None:
    known = {model._meta.db_table: model for model in schema.get_models(include_auto_created=True)}
    with connection.cursor() as cursor:
        for model in SEEDED:
            cursor.execute(f"DELETE FROM {model._meta.db_table}")
        for name, table in manifest.tables.items():
            if name not in known or _load_table(archive, known[name], table) != table.rows:
                raise Refused(f"The backup's table {name} is damaged. Nothing was changed.")
        for statement in connection.ops.sequence_reset_sql(no_style(), list(known.values())):
            cursor.execute(statement)
        cursor.execute(f"UPDATE {Site._meta.db_table} SET closed = TRUE")
    # First, since PostgreSQL plans its checks of the references by them too.
    bulk.refresh_statistics(*(known[name] for name in manifest.tables))
    connection.check_constraints()


def _load_table(archive: zipfile.ZipFile, model: type[models.Model], table: BackupTable) -> int:
    fields = {field.column: field for field in model._meta.concrete_fields}
    if set(table.columns) != set(fields):
        return -1
    types, readers = zip(*(_reading(fields[column]) for column in table.columns), strict=True)
    decoder = msgspec.json.Decoder(tuple[types])  # type: ignore[valid-type]
    loaded = 0
    with archive.open(table_file(model._meta.db_table)) as file:
        buffered = io.BufferedReader(file, BYTES_AT_ONCE)  # type: ignore[type-var]
        while lines := buffered.read(BYTES_AT_ONCE) + buffered.readline():
            try:
                columns = zip(readers, zip(*decoder.decode_lines(lines), strict=True), strict=True)
            except msgspec.DecodeError:
                return -1
            values = (map(read, column) if read else column for read, column in columns)
            rows = list(zip(*values, strict=True))
            _insert(model._meta.db_table, table.columns, rows)
            loaded += len(rows)
    return loaded


def _insert(table: str, columns: list[str], rows: list[Any]) -> None:
    target = f"{table} ({', '.join(map(connection.ops.quote_name, columns))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            blanks = ", ".join(["%s"] * len(columns))
            cursor.executemany(f"INSERT INTO {target} VALUES ({blanks})", rows)


def _reading(field: Any) -> tuple[Any, Callable[[Any], Any] | None]:
    """The type to decode a column as, and what then makes it fit for the database."""
    if isinstance(field, models.JSONField):
        return msgspec.Raw, lambda raw: None if (text := str(raw, "utf-8")) == "null" else text
    if isinstance(field, models.BinaryField):
        return bytes | None, None
    if isinstance(field, models.DateTimeField):  # In UTC, so it needs no parsing.
        is_sqlite = connection.vendor == "sqlite"
        return Any, (
            lambda at: at and at.replace("T", " ").removesuffix("Z")
        ) if is_sqlite else None
    if isinstance(field, AS_TEXT):
        return Any, lambda value: field.get_db_prep_save(field.to_python(value), connection)
    return Any, None


def _finish(path: Path) -> str:
    """Rebuild what a backup leaves out."""
    fulltext.rebuild(Manuscript.objects.all())
    SiteVersion.renew()
    AuditEntry.write(OPERATOR, MaintenanceAction.RESTORED, path.name)
    return keys.reseal_secrets(previous=None)

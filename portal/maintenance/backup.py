import os
import tempfile
import zipfile
from pathlib import Path

import msgspec
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

import portal
from editorial.database import bulk
from portal.maintenance.backup_format import (
    FORMAT,
    MANIFEST,
    BackupTable,
    Manifest,
    backed_up_models,
    table_file,
)
from portal.maintenance.backup_identity import founded_at, require_own_backup
from portal.maintenance.snapshot import snapshot

ROWS_AT_ONCE = 40  # A row may hold an image or a very long article.


def backup(path: Path) -> Manifest:
    """Write everything as of one moment. `path` changes only once the archive is whole."""
    path = path.resolve()  # A link stays, and the file behind it is renewed.
    if path.exists():
        require_own_backup(path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
                manifest = _write(archive)
            file.flush()
            os.fsync(file)
        draft.replace(path)
    return manifest


def _write(archive: zipfile.ZipFile) -> Manifest:
    migrations = MigrationLoader(connection).graph.leaf_nodes()
    manifest = Manifest(FORMAT, portal.__version__, timezone.now(), migrations, {}, founded_at())
    with snapshot():
        for model in backed_up_models():
            manifest.tables[model._meta.db_table] = _write_table(archive, model)
    archive.writestr(MANIFEST, msgspec.json.encode(manifest))
    return manifest


def _write_table(archive: zipfile.ZipFile, model: type[models.Model]) -> BackupTable:
    fields = model._meta.concrete_fields
    table = BackupTable([str(field.column) for field in fields], 0)
    rows = model._base_manager.order_by(model._meta.pk.attname).values_list(
        *(field.attname for field in fields)
    )
    with archive.open(table_file(model._meta.db_table), "w", force_zip64=True) as file:
        for batch in bulk.batches(rows.iterator(ROWS_AT_ONCE), ROWS_AT_ONCE):
            file.write(msgspec.json.Encoder().encode_lines(batch))
            table.rows += len(batch)
    return table

import os
import tempfile
import zipfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader
from django.db.models.functions import Cast
from django.utils import timezone

import portal
from editorial.database import bulk
from editorial.models import Rendition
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

LARGE_ROWS_AT_ONCE = 40  # A row may hold an image or a very long article.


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
    writers = {place: write for place, field in enumerate(fields) if (write := _writer(field))}
    columns = (
        Cast(field.attname, models.TextField()) if place in writers else field.attname
        for place, field in enumerate(fields)
    )
    rows = model._base_manager.order_by(model._meta.pk.attname).values_list(*columns)
    entry: str | zipfile.ZipInfo = table_file(model._meta.db_table)
    if (
        model is Rendition
    ):  # Stored as it is: packing WebP again is slow, and gains only its base64.
        entry = zipfile.ZipInfo(str(entry))
    at_once = LARGE_ROWS_AT_ONCE if any(map(_may_be_large, fields)) else bulk.BATCH
    with archive.open(entry, "w", force_zip64=True) as file, ThreadPoolExecutor(1) as packer:
        packing = packer.submit(file.write, b"")  # One batch is packed while the next is read.
        for batch in bulk.batches(map(list, rows.iterator(at_once)), at_once):
            for place, write in writers.items():
                for row in batch:
                    row[place] = row[place] and write(row[place])
            lines = msgspec.json.Encoder().encode_lines(batch)
            packing.result()
            packing = packer.submit(file.write, lines)
            table.rows += len(batch)
        packing.result()
    return table


def _may_be_large(field: object) -> bool:
    return isinstance(field, models.BinaryField | models.TextField)


def _writer(field: object) -> Callable[[str], object] | None:
    """For a column whose own text is nearly its JSON, so that Django need not parse it."""
    if isinstance(field, models.JSONField):
        return lambda text: msgspec.Raw(text.replace("\n", " "))
    if isinstance(field, models.DateTimeField) and connection.vendor == "sqlite":
        return lambda text: text.replace(" ", "T") + "Z"
    return None

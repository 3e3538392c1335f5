"""What is settled before a command touches the database: its tables, and whose key it is under."""

import os

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.crypto import salted_hmac

from editorial.errors import Refused
from editorial.locks import exclusive
from editorial.models import Site


def migrate(*, always: bool = False) -> None:
    """Bring the database up to date, one node at a time.

    `always` also repeats the steps that follow migrations, in case a crash cut them short.
    """
    folder = settings.PORTAL_DATA_DIR
    if not os.access(folder, os.W_OK | os.X_OK):
        raise Refused(f"The data folder {folder} (PORTAL_DATA_DIR) is read-only.")
    with exclusive("migrate"):
        executor = MigrationExecutor(connection)
        pending = executor.migration_plan(executor.loader.graph.leaf_nodes())
        if always or pending or not Site.objects.exists():
            call_command("migrate", interactive=False, verbosity=0)


def key_check(key: str | None = None) -> str:
    """What the database keeps to recognise a key, by default the portal's own."""
    return salted_hmac("portal.key_check", "", secret=key, algorithm="sha256").hexdigest()


def require_key() -> None:
    """Refuse any key but the first that this database met: it could read none of its secrets."""
    if not Site.current().key_check:
        Site.objects.filter(key_check="").update(key_check=key_check())
    if Site.current().key_check != key_check():
        raise Refused(
            "This node's secret key is not the one that the database was set up with. "
            "Set PORTAL_SECRET_KEY to that key, or change keys with the rotate_key command."
        )

"""On PYTHONPATH, this kills whichever process next runs the SQL that the file $TRAP names."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from django.db.backends.signals import connection_created

TRAP = Path(os.environ["TRAP"])


def die_at_the_trap(execute, sql, *arguments):
    with suppress(FileNotFoundError):
        if TRAP.read_text() in sql.replace('"', ""):
            TRAP.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
    return execute(sql, *arguments)


def watch(connection, **_):
    connection.execute_wrappers[:] = [die_at_the_trap]


connection_created.connect(watch)

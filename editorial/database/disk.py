"""Telling a full disk from other failures, so that whoever meets one is told what to do."""

import errno
import tempfile

from django.conf import settings

FULL = "The disk is full, or takes no more writes. What is stored is safe. Free some space."

# SQLite says "full" only of the database's own pages. A quota, or no room for the index of its
# log, is an I/O error.
SQLITE = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_SHMOPEN")
POSTGRESQL = "53100"
LEAST_ROOM = 2**20  # Bytes.


def is_full(error: BaseException | None) -> bool:
    """Whether a full disk caused this error, or one that led to it."""
    return error is not None and (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(error, "sqlite_errorname", None) in SQLITE
        or getattr(error, "sqlstate", None) == POSTGRESQL
        or is_full(error.__cause__ or (None if error.__suppress_context__ else error.__context__))
    )


def has_room() -> bool:
    """Tried by writing in the data folder, since a count of free space misses a quota."""
    try:
        with tempfile.TemporaryFile(dir=settings.PORTAL_DATA_DIR) as probe:
            probe.write(bytes(LEAST_ROOM))
    except OSError as error:
        return not is_full(error)
    return True

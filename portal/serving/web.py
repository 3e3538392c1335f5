"""The web process: granian, which starts a process of its own for each core."""

import os
import resource
import sys
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from portal.serving.node import Address
from portal.serving.supervisor import GRACE, follow_supervisor

# Past this many, more processes mostly cost memory and database connections.
MOST_PROCESSES = 8
# For each connection, and so also the limit on a request's headers. granian's own is 400 KB.
READ_BUFFER = 2**16
MOST_FILES = 10_240 if sys.platform == "darwin" else 2**20  # The system may refuse more.


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)  # Linux can confine a process to some.
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def allow_many_connections() -> None:
    """Each is an open file, and the usual soft limit on those is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = MOST_FILES if hard == resource.RLIM_INFINITY else min(hard, MOST_FILES)
    if 0 <= soft < most:
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def load() -> Any:
    """Runs in each of granian's processes."""
    follow_supervisor()
    from portal.rsgi import application
    from portal.signing.occasions import keep_signing

    if os.environ.get("PORTAL_ONLY") == "web":  # There may be no worker anywhere.
        keep_signing()
    return application


if __name__ == "__main__":
    follow_supervisor()
    allow_many_connections()
    host, port = Address.from_environment()
    Granian(
        "portal",
        address=host,
        port=port,
        interface=Interfaces.RSGI,
        workers=settings.PORTAL_WEB_PROCESSES or min(cores(), MOST_PROCESSES),
        websockets=False,
        http1_settings=HTTP1Settings(max_buffer_size=READ_BUFFER),
        respawn_failed_workers=True,
        workers_kill_timeout=GRACE - 1,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve(target_loader=load, wrap_loader=False)

"""The web process: granian, which starts a process of its own for each core."""

import os
from typing import Any

from django.conf import settings
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from portal.serving.node import Address
from portal.serving.supervisor import GRACE, follow_supervisor

# Past this many, more processes mostly cost memory and database connections.
MOST_PROCESSES = 8


def cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)  # Linux can confine a process to some.
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def load() -> Any:
    """Runs in each of granian's processes."""
    follow_supervisor()
    from portal.front.app import application

    return application


def main() -> None:
    follow_supervisor()
    host, port = Address.settled()
    Granian(
        "portal",
        address=host,
        port=port,
        interface=Interfaces.RSGI,
        workers=settings.PORTAL_WEB_PROCESSES or min(cores(), MOST_PROCESSES),
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=GRACE - 1,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    ).serve(target_loader=load, wrap_loader=False)


if __name__ == "__main__":
    main()

"""The worker process. Its tasks mostly wait on the network, so they run in threads."""

import os
import sys
from typing import Any

import django
from celery.worker import consumer
from django.conf import settings

from portal.celery import app
from portal.serving.logs import start_logging
from portal.serving.supervisor import exit_on_signal, follow_supervisor


class Consumer(consumer.Consumer):
    connection_errors: tuple[type[Exception], ...]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Celery stops at a message of the wrong shape. Reconnecting drops it and goes on.
        self.connection_errors += (AttributeError, LookupError, TypeError, ValueError)

    def connect(self) -> Any:
        broker: Any = super().connect()
        broker.default_channel.do_restore = False  # Or it would be put back, and met for ever.
        return broker


def share_database_connections() -> None:
    """Hundreds of tasks may be under way, and PostgreSQL allows few connections."""
    database: dict[str, Any] = settings.DATABASES["default"]
    if "postgresql" in database["ENGINE"]:
        database["CONN_MAX_AGE"] = 0
        # Giving up soon keeps the pool from waiting ever longer to reconnect.
        database["OPTIONS"]["pool"] = {"min_size": 1, "max_size": 16, "reconnect_timeout": 2}


if __name__ == "__main__":
    follow_supervisor()
    start_logging()
    share_database_connections()
    django.setup()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every page's code.
    worker = app.WorkController(
        consumer_cls=Consumer, without_gossip=True, without_heartbeat=True, without_mingle=True
    )
    from portal.signing.occasions import keep_signing

    keep_signing()
    if settings.REDIS_URL:
        from portal.serving.standby import Standby

        Standby().start()
    exit_on_signal()
    worker.start()
    sys.exit(worker.exitcode)

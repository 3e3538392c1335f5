"""The worker process. Its tasks mostly wait on the network, so they run in threads."""

import os
import sys
from typing import Any

import django
from celery.worker import consumer
from kombu.transport import virtual

from portal.celery import app
from portal.serving.logs import start_logging
from portal.serving.supervisor import exit_on_signal, follow_supervisor


class Consumer(consumer.Consumer):
    connection_errors: tuple[type[Exception], ...]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # Celery stops at a message of the wrong shape. Reconnecting drops it and goes on.
        self.connection_errors += (AttributeError, LookupError, TypeError, ValueError)
        virtual.Channel.do_restore = False  # Or it would be put back, and met again for ever.


if __name__ == "__main__":
    follow_supervisor()
    start_logging()
    django.setup()
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # Django's checks would load every page's code.
    worker = app.WorkController(
        consumer_cls=Consumer, without_gossip=True, without_heartbeat=True, without_mingle=True
    )
    exit_on_signal()
    worker.start()
    sys.exit(worker.exitcode)

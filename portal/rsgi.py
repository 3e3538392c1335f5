"""The RSGI application that granian serves."""

import gc
import os
import sys

from django.urls import get_resolver

from portal.wsgi import application as django

from editorial.public import templating  # isort: skip
from portal.pagecache.app import CachingApp  # isort: skip  # Needs Django set up.


def _warm() -> None:
    """Do now what the first readers would otherwise wait for."""
    get_resolver().reverse_dict  # noqa: B018
    templating.warm(os.environ.get("PORTAL_SITE_LANGUAGE", "en"))  # As `serve` found it.
    gc.freeze()  # What has loaded so far stays, so the collector need not walk it again.


_warm()
# The loop waits this long for each turn while a thread renders. Most renderings end sooner.
sys.setswitchinterval(0.001)

application = CachingApp(django)

"""The RSGI application that granian serves."""

import gc
import sys
from pathlib import Path

from django.conf import settings
from django.template.loader import get_template
from django.urls import get_resolver

from portal.wsgi import application as django

from portal.front.counter import Counter  # isort: skip  # Its models need Django set up.


def _warm() -> None:
    """Do now what the first readers would otherwise wait for."""
    get_resolver().reverse_dict  # noqa: B018
    for folder in map(Path, settings.TEMPLATES[0]["DIRS"]):  # type: ignore[call-overload]
        for template in folder.glob("public/**/*.*"):
            get_template(template.relative_to(folder).as_posix())
    gc.freeze()  # What has loaded so far stays, so the collector need not walk it again.


_warm()
# The loop waits this long for each turn while a thread renders. Python's default is 5 ms.
sys.setswitchinterval(0.001)

application = Counter(django)

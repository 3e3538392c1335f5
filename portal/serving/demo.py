"""The demo's newsroom: every sandbox service, running and connected, and an account."""

import pkgutil
import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from django.contrib.auth.models import User

from editorial.roles import OPERATOR
from ingest import sandbox
from ingest.connections import connect

USERNAME = "demo"


def make_account() -> str:
    """Returns its password."""
    password = secrets.token_hex(8)
    User.objects.create_superuser(USERNAME, f"{USERNAME}@example.org", password)
    return password


@contextmanager
def connected_sandbox(announce: Callable[[str], None]) -> Iterator[None]:
    with ExitStack() as services:
        for module in pkgutil.iter_modules(sandbox.__path__, f"{sandbox.__name__}."):
            if module.name.endswith("_demo"):
                demo = services.enter_context(import_module(module.name).running(announce))
                connect(
                    kind=demo.kind,
                    name=demo.name,
                    url=demo.url,
                    secret=demo.secret,
                    by=OPERATOR,
                    every=demo.every,
                    **demo.options,
                )
        yield

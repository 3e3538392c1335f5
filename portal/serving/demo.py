"""The demo's newsroom: every sandbox service, running and connected, and an account."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from django.contrib.auth.models import User

from editorial.errors import Refused
from editorial.roles import OPERATOR
from ingest.kinds.registry import kinds
from ingest.sandbox.demo import Demo
from ingest.setup.connections import connect
from portal.serving.node import Address

USERNAME = "demo"


def make_account() -> str:
    """Returns its password."""
    password = secrets.token_hex(8)
    User.objects.create_superuser(USERNAME, f"{USERNAME}@example.org", password)
    return password


@contextmanager
def sandbox(announce: Callable[[str], None], port: int = 0) -> Iterator[list[Demo]]:
    """The services, on this port and the next ones, or else on any that are free."""
    starts = [start for kind in kinds().values() if (start := kind.sandbox())]
    if port > (highest := 2**16 - len(starts)):
        raise Refused(f"--port is the first of {len(starts)}, so {highest} at most.")
    with ExitStack() as services:
        demos = []
        for place, start in enumerate(starts):
            own_port = Address.free("127.0.0.1", port + place).port if port else 0
            demos.append(services.enter_context(start(announce, own_port)))
        yield demos


@contextmanager
def connected_sandbox(announce: Callable[[str], None]) -> Iterator[None]:
    with sandbox(announce) as demos:
        for demo in demos:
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

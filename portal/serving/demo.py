"""The demo's newsroom: every sandbox service, running and connected, and an account."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from django.contrib.auth.models import User

from editorial.roles import OPERATOR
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
    # `--help` loads this module too, and need not wait for these.
    from ingest.kinds.contentfeed.sandbox import demo as feed_demo
    from ingest.kinds.sources.sandbox import demo as sources_demo
    from ingest.kinds.spectra.sandbox import demo as spectra_demo
    from ingest.kinds.tokens.sandbox import demo as tokens_demo

    with ExitStack() as services:
        demos = []
        for place, service in enumerate([feed_demo, tokens_demo, spectra_demo, sources_demo]):
            own_port = Address.free("127.0.0.1", port + place).port if port else 0
            demos.append(services.enter_context(service.running(announce, own_port)))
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

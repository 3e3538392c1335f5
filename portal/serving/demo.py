"""The demo's newsroom: every sandbox service, running and connected, and an account."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from django.contrib.auth.models import User

from editorial.roles import OPERATOR
from ingest.connections import connect

USERNAME = "demo"


def make_account() -> str:
    """Returns its password."""
    password = secrets.token_hex(8)
    User.objects.create_superuser(USERNAME, f"{USERNAME}@example.org", password)
    return password


@contextmanager
def connected_sandbox(announce: Callable[[str], None]) -> Iterator[None]:
    # `--help` loads this module too, and need not wait for these.
    from ingest.sandbox import feed_demo, sources_demo, spectra_demo, tokens_demo

    with ExitStack() as services:
        for service in feed_demo, sources_demo, spectra_demo, tokens_demo:
            demo = services.enter_context(service.running(announce))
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

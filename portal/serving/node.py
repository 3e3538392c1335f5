"""Starting a node: the part of `serve` that `demo` shares."""

import os
import socket
from collections.abc import Callable, Collection
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple, Self

from django.conf import settings
from django.db import connections

from editorial.errors import Refused
from portal.serving import preparation
from portal.serving.supervisor import supervise

LOOPBACK_OF = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Address(NamedTuple):
    host: str
    port: int

    @classmethod
    def free(cls, host: str, port: int) -> Self:
        """Port 0 means any. granian shares its port with whoever asks, so it would not refuse."""
        try:
            # An IPv4 address, if the name has one: that is what `localhost` means to most clients.
            found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            family, *_, (ip, *_) = min(found)
            with socket.create_server((ip, port), family=family) as listener:
                return cls(*listener.getsockname()[:2])
        except OSError as error:
            cause = str(error.strerror).partition(" (")[0].lower()
            raise Refused(f"Cannot listen on {host}, port {port}: {cause}.") from None

    @property
    def reachable_host(self) -> str:
        return LOOPBACK_OF.get(self.host, self.host)

    @property
    def url(self) -> str:
        host = self.reachable_host
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    def answers(self) -> bool:
        try:
            with closing(HTTPConnection(self.reachable_host, self.port, timeout=1)) as client:
                client.request("GET", "/healthz")
                return client.getresponse().status == 200
        except (OSError, HTTPException):
            return False


def port(text: str) -> int:
    """For argparse, which names this function when it refuses a value."""
    if not 0 <= int(text) <= 65535:
        raise ValueError
    return int(text)


def prepare() -> None:
    preparation.migrate(always=True)
    preparation.require_key()


def run(*, roles: Collection[str], address: Address, greet: Callable[[str], None]) -> None:
    """Run until interrupted. `greet` gets the site's address once the node is up."""
    url = settings.PORTAL_URL if os.environ.get("PORTAL_URL", "").strip() else address.url
    os.environ.update(PORTAL_URL=url, PORTAL_LISTEN=f"{address.host} {address.port}")
    connections.close_all()

    def ready() -> bool:
        if "web" in roles and not address.answers():
            return False
        greet(url)
        return True

    supervise(roles, ready=ready)

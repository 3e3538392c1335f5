"""What our commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from django.core.management.base import CommandError

from ingest.models import Connection

if TYPE_CHECKING:
    from ingest.polling import Progress


def connection_named(name: str) -> Connection:
    try:
        return Connection.objects.get(name=name)
    except Connection.DoesNotExist:
        known = ", ".join(Connection.objects.values_list("name", flat=True)) or "none yet"
        raise CommandError(f"No connection is named {name!r}. Connections: {known}.") from None


@contextmanager
def spinner(text: str) -> Iterator["Progress"]:
    """A line of progress on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(text)) as status:
        yield lambda line: status.update(Text(line))

"""Testing a credential while the admin waits, with or without a worker."""

from editorial.roles import Actor, Can, require
from ingest import polling
from ingest.contentfeed import client
from ingest.errors import UpstreamError
from ingest.models import Connection


def try_credential(*, connection: Connection, by: Actor) -> str:
    """What is wrong and what to do about it, or nothing if the service accepted it."""
    require(by, Can.MANAGE_CONNECTIONS)
    if reason := polling.obstacle(connection):
        return reason
    if connection.kind == Connection.Kind.CONTENTFEED:
        return _try_feed(connection)
    # A pass of the other kinds is short, and a content token has no route without effects.
    polling.run(connection)
    return connection.last_error


def _try_feed(connection: Connection) -> str:
    """One page, checked and not stored: a whole snapshot may take minutes."""
    try:
        client.probe(connection)
    except UpstreamError as error:
        return f"{error} Check the address, the organization, the feed and the key."
    return ""

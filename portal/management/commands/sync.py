from django.core.management.base import CommandError

from editorial.roles import OPERATOR
from ingest.schedule import polling
from ingest.setup import connections
from portal.management.base import PortalCommand, argument, connection_named, spinner


class Command(PortalCommand):
    help = "Poll one connection now. Exits with 0 if it is caught up, else 1."
    arguments = [
        argument("name"),
        argument("--snapshot", action="store_true", help="reconcile a feed afresh"),
    ]

    def handle(self, *, name: str, snapshot: bool, **_: object) -> None:
        connection = connection_named(name)
        connection.by_hand = True
        if snapshot:
            connections.start_snapshot(connection=connection, by=OPERATOR)
        with spinner(f"Polling {connection}") as progress:
            result = polling.run(connection, progress)
        if not result.caught_up:
            raise CommandError(f"{connection} is not caught up. {result.summary}")
        self.stdout.write(f"{connection} is caught up. {result.summary}")

from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from portal.serving import demo, node
from portal.serving.supervisor import ROLES, stop_signals


class Command(BaseCommand):
    """`portal.cli` has already given it a folder of its own, and hidden the settings around it."""

    help = "Try the portal on this machine, with sandbox services and fictional stories."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=node.port, default=8000, help="0 takes any free port.")

    def handle(self, *, port: int, **options: Any) -> None:
        with stop_signals():
            address = node.Address.free("127.0.0.1", port)
            node.prepare()
            password = demo.make_account()

            def greet(url: str) -> None:
                self.stdout.write(
                    f"\nThe demo is at {url}/\n"
                    f"Sign in at {url}{settings.LOGIN_URL}\n"
                    f"  Username: {demo.USERNAME}\n"
                    f"  Password: {password}\n"
                    "Every story is fiction. Ctrl+C stops the demo and deletes its data.\n\n"
                )

            with demo.connected_sandbox(announce=self.stdout.write):
                node.run(roles=ROLES, address=address, greet=greet)

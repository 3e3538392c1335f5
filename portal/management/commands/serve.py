from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser

from portal.cli import program
from portal.serving import node
from portal.serving.supervisor import ROLES, stop_signals


class Command(BaseCommand):
    help = "Run the portal: its web server, worker and beat."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 listens everywhere.")
        parser.add_argument("--port", type=node.port, default=8000, help="0 takes any free port.")
        parser.add_argument("--only", choices=ROLES, help="Run one of the three.")

    def handle(self, *, host: str, port: int, only: str | None, **options: Any) -> None:
        roles = [only] if only else ROLES
        with stop_signals():
            address = node.Address.free(host, port) if "web" in roles else node.Address(host, port)
            node.prepare()
            empty = not User.objects.exists()

            def greet(url: str) -> None:
                if "web" not in roles:
                    self.stdout.write(f"Imprimatur's {only} has started.")
                    return
                self.stdout.write(
                    f"Imprimatur is at {url}/ (listening on {host}, port {address.port})."
                )
                if empty:
                    self.stdout.write(
                        f"It has no account yet. Make one with `{program()} createsuperuser`,"
                    )
                    self.stdout.write(f"then sign in at {url}{settings.LOGIN_URL}")

            node.run(roles=roles, address=address, greet=greet)

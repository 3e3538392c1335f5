from argparse import ArgumentParser, BooleanOptionalAction
from datetime import UTC, datetime
from typing import Any

from django import forms

from editorial.roles import OPERATOR
from ingest.kinds.registry import kinds
from ingest.setup import connections
from ingest.setup.forms import default_intervals, options_of_all_kinds
from portal.management.base import PortalCommand, read_secret


def date(text: str) -> datetime:
    at = datetime.fromisoformat(text)
    return at.replace(tzinfo=at.tzinfo or UTC)


class Command(PortalCommand):
    help = "Save a connection. Its secret is read from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", choices=list(kinds()))
        add("name")
        add("--url", required=True, help="what precedes the service's paths")
        add("--every", type=float, metavar="SECONDS", help=default_intervals())
        add("--issued", dest="secret_issued_at", type=date, help="when the secret was issued")
        for name, field in options_of_all_kinds().items():
            action = BooleanOptionalAction if isinstance(field, forms.BooleanField) else "store"
            add(f"--{name.replace('_', '-')}", action=action, help=str(field.help_text))

    def handle(self, **options: Any) -> None:
        secret = read_secret("Secret: ") if kinds()[options["kind"]].secret_label else ""
        given = {name: options[name] for name in (*connections.COLUMNS, *options_of_all_kinds())}
        connection = connections.connect(secret=secret, by=OPERATOR, **given)
        self.stdout.write(f"Connected {connection}.")

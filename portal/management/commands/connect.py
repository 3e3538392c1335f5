from argparse import ArgumentParser, BooleanOptionalAction
from datetime import UTC, datetime
from typing import Any

from django.core.management.base import BaseCommand

from editorial.roles import OPERATOR
from ingest.models import Connection
from ingest.setup import connections
from portal.management.base import read_secret


def date(text: str) -> datetime:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC)


class Command(BaseCommand):
    help = "Save a connection. Its secret is read from standard input."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("kind", choices=Connection.Kind.values)
        add("name")
        add("--url", required=True, help="what precedes the service's paths")
        add("--every", type=float, metavar="SECONDS", help="60 for a feed, else 900")
        add("--organization", help="contentfeed")
        add("--feed", help="contentfeed and sources")
        add("--batch", action=BooleanOptionalAction, help="tokens: pull every item at once")
        add("--rule", help="tokens: only this rule's items")
        add("--feed-type", choices=Connection.FeedType.values, help="sources")
        add("--auth-header", help="sources: the secret's header, if not a Bearer token")
        add("--issued", dest="secret_issued_at", type=date, help="spectra: when, in ISO 8601")

    def handle(self, **options: Any) -> None:
        secret = read_secret("Secret: ")
        given = {setting: options[setting] for setting in connections.SETTINGS}
        connection = connections.connect(secret=secret, by=OPERATOR, **given)
        self.stdout.write(f"Connected {connection}.")

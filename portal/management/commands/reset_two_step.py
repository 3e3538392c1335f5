from argparse import ArgumentParser
from typing import Any

from editorial.roles import OPERATOR
from portal.accounts import people
from portal.management.base import PortalCommand, account_named


class Command(PortalCommand):
    help = "Remove an account's authenticator and recovery codes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **_: Any) -> None:
        person = account_named(username)
        people.reset_two_step(person=person, by=OPERATOR)
        self.stdout.write(f"{person} can now sign in with their password alone.")

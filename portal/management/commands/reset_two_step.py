from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from editorial.roles import OPERATOR
from portal.accounts import people
from portal.management.base import account_named


class Command(BaseCommand):
    help = "Remove an account's authenticator and recovery codes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **_: Any) -> None:
        person = account_named(username)
        people.reset_two_step(person=person, by=OPERATOR)
        self.stdout.write(f"{person} can now sign in with their password alone.")

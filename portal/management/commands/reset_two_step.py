from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandError

from editorial.roles import OPERATOR
from portal.accounts import people


class Command(BaseCommand):
    help = "Remove an account's authenticator and recovery codes."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *, username: str, **_: Any) -> None:
        if not (person := User.objects.filter(username=username).first()):
            raise CommandError(f"There is no account named {username!r}.")
        people.reset_two_step(person=person, by=OPERATOR)
        self.stdout.write(f"{person} can now sign in with their password alone.")

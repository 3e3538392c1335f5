from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand

from portal.maintenance.keys import rotate
from portal.management.base import read_secret


class Command(BaseCommand):
    help = "Move the secrets under a new key. The previous key is read from standard input."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lost", action="store_true", help="the previous key is lost: drop what it sealed"
        )

    def handle(self, *, lost: bool, **_: Any) -> None:
        losses = rotate(previous=None if lost else read_secret("Previous key: "))
        self.stdout.write(
            f"The portal is now under the new key. Start every node with it.\n{losses}"
        )

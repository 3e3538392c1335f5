from argparse import ArgumentParser
from typing import Any

from portal.maintenance.keys import rotate
from portal.management.base import PortalCommand, read_secret


class Command(PortalCommand):
    help = "Move the secrets under a new key. The previous key is read from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--lost", action="store_true", help="the previous key is lost: drop what it sealed"
        )

    def handle(self, *, lost: bool, **_: Any) -> None:
        losses = rotate(previous=None if lost else read_secret("Previous key: "))
        self.stdout.write(
            f"The portal is now under the new key. Start every node with it.\n{losses}"
        )

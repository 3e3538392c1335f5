from portal.maintenance.keys import rotate
from portal.management.base import PortalCommand, argument, read_secret


class Command(PortalCommand):
    help = "Move the secrets under a new key. The previous key is read from standard input."
    arguments = [
        argument(
            "--lost", action="store_true", help="the previous key is lost: drop what it sealed"
        )
    ]

    def handle(self, *, lost: bool, **_: object) -> None:
        losses = rotate(previous=None if lost else read_secret("Previous key: "))
        self.stdout.write(
            f"The portal is now under the new key. Start every node with it.\n{losses}"
        )

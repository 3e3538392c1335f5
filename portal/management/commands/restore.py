from pathlib import Path

from django.core.management.base import CommandError

from portal.maintenance.restore import restore
from portal.management.base import PortalCommand, argument, spinner


class Command(PortalCommand):
    help = "Fill an empty portal from a backup. It stays closed to readers until `reopen`."
    arguments = [argument("file", type=Path)]

    def handle(self, *, file: Path, **_: object) -> None:
        try:
            with spinner(f"Restoring {file}"):
                manifest, losses = restore(file)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        taken = f"{manifest.created_at:%Y-%m-%d %H:%M:%S} UTC"
        self.stdout.write(f"Restored the portal as it was at {taken}.")
        if losses:
            self.stdout.write(f"The backup was made under another secret key.\n{losses}")
        self.stdout.write(
            "Readers get 503, and staff can sign in. Repeat every withdrawal, hold and erasure\n"
            "that your editors made after that time, then run `reopen`."
        )

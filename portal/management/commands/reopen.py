from argparse import ArgumentParser
from typing import Any

from portal.maintenance.reopen import reopen
from portal.management.base import PortalCommand, connection_named, spinner


class Command(PortalCommand):
    help = "Catch every feed up, then open a restored site to readers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--without",
            action="append",
            default=[],
            metavar="NAME",
            help="go ahead even if this feed cannot be caught up; may be repeated",
        )

    def handle(self, *, without: list[str], **_: Any) -> None:
        excused = [connection_named(name) for name in without]
        with spinner("Catching the feeds up") as progress:
            reopen(without=excused, progress=progress)
        self.stdout.write("The site is open to readers.")

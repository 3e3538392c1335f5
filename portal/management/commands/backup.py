from pathlib import Path

from django.core.management.base import CommandError

from editorial.models import Article
from portal.maintenance.backup import backup
from portal.management.base import PortalCommand, argument, spinner


class Command(PortalCommand):
    help = "Write one archive of everything, while the site runs."
    arguments = [argument("file", type=Path)]

    def handle(self, *, file: Path, **_: object) -> None:
        try:
            with spinner(f"Writing {file}"):
                manifest = backup(file)
        except OSError as error:
            raise CommandError(f"Cannot write {file}: {error.strerror}.") from None
        articles = manifest.tables[Article._meta.db_table].rows
        self.stdout.write(f"Wrote {file}. Articles: {articles:,}.")
        self.stdout.write("It holds no key: keep the portal's secret key somewhere else.")

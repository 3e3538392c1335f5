from django.core.management.base import CommandError

from editorial.models import Manuscript, Publication
from editorial.signedlog.models import Log, StartReason
from portal.maintenance.verify import differences
from portal.management.base import PortalCommand, spinner
from portal.serving import preparation


class Command(PortalCommand):
    help = "Work out every digest and publication again, and compare them with the signed log."

    def handle(self, **_: object) -> None:
        with spinner("Verifying"):
            found = list(differences())
        for difference in found:
            self.stdout.write(difference)
        preparation.restore_triggers()
        if found:
            raise CommandError(f"The record does not verify. Differences: {len(found):,}.")
        self.stdout.write(
            f"No differences. Manuscripts: {Manuscript.objects.count():,}. "
            f"Publications: {Publication.objects.count():,}."
        )
        if (log := Log.newest()) and log.reason != StartReason.FIRST:
            self.stdout.write(
                f"The log is a new one since {log.started_at:%Y-%m-%d %H:%M:%S} UTC, because "
                f"{log.get_reason_display()}. It took the history as it found it."
            )

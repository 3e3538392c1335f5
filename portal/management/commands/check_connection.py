from editorial.errors import Refused
from editorial.roles import OPERATOR
from portal.management.base import PortalCommand, argument, connection_named


class Command(PortalCommand):
    help = "Try a SPECTRA connection's five scopes, an unknown id and a tenant override."
    arguments = [argument("name", help="the connection's name")]

    def handle(self, *, name: str, **_: object) -> None:
        from ingest.kinds.spectra.connection_check import check_connection
        from ingest.kinds.spectra.kind import KIND

        connection = connection_named(name)
        checkup = check_connection(connection=connection, by=OPERATOR)
        for label, value in KIND.details(connection).items():
            self.stdout.write(f"{label}: {value}")
        for title, findings in ("Trials", checkup.trials), ("Before release", checkup.acceptance):
            self.stdout.write(f"\n{title}")
            for finding in findings:
                self.stdout.write(f"  {finding.verdict:<10} {finding.name:<24} {finding.detail}")
        if not checkup.passed:
            raise Refused(f"{connection} did not pass every trial.")

from editorial.roles import OPERATOR
from portal.accounts import people
from portal.management.base import PortalCommand, account_named, argument


class Command(PortalCommand):
    help = "Remove an account's authenticator and recovery codes."
    arguments = [argument("username")]

    def handle(self, *, username: str, **_: object) -> None:
        person = account_named(username)
        people.reset_two_step(person=person, by=OPERATOR)
        self.stdout.write(f"{person} can now sign in with their password alone.")

"""The writing page and each decision's page carry a signed ticket that names their writer.

With it, words that arrive after the sign-in or the CSRF token has expired are stored for that
writer. A ticket can do nothing else.
"""

from typing import NamedTuple, Self

from django.core import signing
from django.http import HttpRequest

from portal.desk.writing.models import KEPT_FOR

SALT = "portal.desk.writing"


class Ticket(NamedTuple):
    writer: int = 0
    key: str = ""  # Of the row in which this tab's unsaved words are stored.
    article_key: str = ""
    # The unsaved words that the page opened with, and when they had last changed.
    source: str = ""
    source_kept_at: str = ""

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        try:
            return cls(*signing.loads(request.POST.get("ticket", ""), salt=SALT, max_age=KEPT_FOR))
        except signing.BadSignature:
            return cls()

    def signed(self) -> str:
        return signing.dumps(self, salt=SALT)

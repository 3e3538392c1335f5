"""All that a kind of connection may declare, with the defaults.

Most commands load every `kind.py`, so one imports its HTTP client and sandbox only where used.
"""

from collections.abc import Collection, Iterable
from copy import deepcopy
from datetime import datetime
from typing import Literal, Self, get_type_hints

import msgspec
from django import forms
from django.contrib.auth.models import User
from django.db.models import Q

from editorial.models import Article
from ingest.models import Connection
from ingest.network.addresses import folder_of, hiding_path
from ingest.sandbox.demo import StartSandbox
from ingest.schedule import polling

Details = dict[str, str | int | datetime]


class Options(msgspec.Struct):
    """Each is `name: Annotated[type, form field]`, and becomes `connect --name` too."""

    @classmethod
    def of(cls, connection: Connection) -> Self:
        return msgspec.convert(connection.options, cls)

    @classmethod
    def form_fields(cls) -> dict[str, forms.Field]:
        hints = get_type_hints(cls, include_extras=True)
        return {name: deepcopy(hints[name].__metadata__[0]) for name in cls.__struct_fields__}


class ConnectionTest(msgspec.Struct, frozen=True):
    outcome: Literal["accepted", "failed", "not tried"]
    reason: str = ""


class OfferedItem(msgspec.Struct, frozen=True):
    """What a kind keeps out of the articles until someone wants it."""

    id: str
    key: str  # Its article will have the same.
    state: str
    digest: str
    title: str
    source: str


class ConnectionKind:
    name: str  # As `connect` takes it.
    title: str
    description: str
    url_help: str
    test_help: str

    options = Options
    upstream_options: tuple[str, ...] = ()  # They say whose data it is, so are fixed once stored.
    default_interval = 900  # Seconds.
    polls_a_tick = 10_000  # The most that start together. The rest wait for the next tick.
    url_is_whole = False  # No path is added to it, so its own path or query may hold a key.
    takes_folder = False  # As a file:// URL, from the command line only.
    secret_label = ""  # Empty if it takes no secret.
    secret_optional = False
    secret_expires = False  # The form then asks when it was issued.

    brings_articles = False  # The desk's list can then be filtered by its connections.
    brings_withdrawals = False  # Staff are warned when it is late, and `reopen` waits for it.
    has_snapshots = False  # See `restart`.

    card_template = ""  # More links for its card on the dashboard.
    buttons_template = ""  # More buttons for its card, while it is not paused.
    waiting_template = ""  # Above the desk's list of what waits.
    desk_urls = ""  # A URLconf, served under /desk/<name>/.

    @property
    def secret_required(self) -> bool:
        return bool(self.secret_label) and not self.secret_optional

    def shown_url(self, url: str) -> str:
        """If this hides a part, the whole is sealed, and read as `connection.whole_url`."""
        return hiding_path(url) if self.url_is_whole and not folder_of(url) else url

    def begin(self, connection: Connection) -> None:
        """Runs in the transaction that first saves it, under the publication lock."""

    def poll(self, connection: Connection, progress: polling.Progress) -> polling.PollResult:
        """Fetch or send whatever there is, or raise `UpstreamError`."""
        raise NotImplementedError

    def due_early(self) -> Q | None:
        """Its connections that have work before their interval is up, such as events to send."""
        return None

    def test(self, connection: Connection) -> ConnectionTest:
        """Runs while the admin waits, so a kind with long polls does something shorter."""
        result = polling.run(connection)
        if not result.asked:
            return ConnectionTest("not tried", result.summary)
        return ConnectionTest("failed" if connection.failures else "accepted", result.summary)

    def details(self, connection: Connection) -> Details:
        """More lines for its card and for `status`, by label."""
        return {}

    def faults(self, connection: Connection, secret: str) -> dict[str, str]:
        """Its own reasons not to save these settings, by field."""
        return {}

    def fingerprint(self, connection: Connection, secret: str) -> str:
        """A hash of the secret, if another secret would mean another upstream."""
        return ""

    def has_stored(self, connection: Connection) -> bool:
        return connection.has_stored

    def restart(self, connection: Connection) -> None:
        """Forget how far it has read, for a snapshot or because an upstream option has changed."""

    def retire(self, connection: Connection) -> None:
        """Runs in the transaction that retires it, which `Refused` undoes."""

    def review_alerts(self, connection: Connection) -> None:
        """Runs with each heartbeat, even while it is paused."""

    def desk_notes(self, articles: Collection[int]) -> dict[int, str]:
        """A line for the desk's list, for each of these articles that it brought."""
        return {}

    def desk_count(self) -> int:
        """How many things in `waiting_template` need a person."""
        return 0

    def offered(self, id: str | None = None) -> Iterable[OfferedItem]:
        """For `articles` and `decide`: all of them, or those with this id or key."""
        return ()

    def take(self, item: OfferedItem, digest: str, by: User) -> Article:
        """Make one of those an article, or raise `Refused`."""
        raise NotImplementedError

    def sandbox(self) -> StartSandbox | None:
        return None

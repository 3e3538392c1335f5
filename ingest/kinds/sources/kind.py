from typing import Annotated

from django import forms

from ingest.kinds.base import ConnectionKind, Details, Options
from ingest.kinds.sources.models import Import, ImportRow, SourceFeed
from ingest.models import Connection
from ingest.sandbox.demo import StartSandbox
from ingest.schedule.polling import PollResult, Progress

FEED_TYPE = forms.ChoiceField(choices=[("", "---------"), ("events", "Events"), ("news", "News")])
AUTH_HEADER = forms.RegexField(
    r"^[A-Za-z0-9-]+\Z",
    max_length=100,
    required=False,
    strip=True,
    help_text="Leave it empty for a Bearer token, or name the header that carries the key.",
    error_messages={"invalid": "Give a header's name, such as X-API-Key."},
)


class SourcesOptions(Options):
    feed_type: Annotated[str, FEED_TYPE]
    feed: Annotated[str, forms.CharField(max_length=200, help_text="The feed's id.")]
    auth_header: Annotated[str, AUTH_HEADER]


class SourcesKind(ConnectionKind):
    name = "sources"
    title = "Sources"
    description = "The websites and accounts behind an event feed or a news feed."
    url_help = "All that comes before /feeds."
    test_help = "The test lists the feed's sources."
    options = SourcesOptions
    upstream_options = ("feed_type", "feed")
    secret_label = "API key"
    card_template = "sources/card.html"

    def poll(self, connection: Connection, progress: Progress) -> PollResult:
        from ingest.kinds.sources.poll import poll

        return poll(connection, progress)

    def details(self, connection: Connection) -> Details:
        facts: Details = {"Sources": connection.sources.count()}
        rows = ImportRow.objects.filter(job__connection=connection, job__state=Import.State.RUNNING)
        if waiting := rows.filter(fate=ImportRow.Fate.WAITING).count():
            facts["Sites waiting to be added"] = waiting
        if SourceFeed.of(connection).read_only:
            facts["Access"] = "Read-only"
        return facts

    def sandbox(self) -> StartSandbox:
        from ingest.kinds.sources.sandbox.demo import running

        return running


KIND = SourcesKind()

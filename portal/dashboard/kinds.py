"""Each kind of connection, as it is explained to an admin who is making one."""

from dataclasses import dataclass

from ingest.models import Connection

Kind = Connection.Kind


@dataclass(frozen=True)
class Guide:
    title: str
    gives: str
    url: str  # What follows the address in the service's own examples.
    secret: str  # What the service calls it.
    test: str


KINDS = {
    Kind.CONTENTFEED.value: Guide(
        "ContentFeed",
        "Match reports that go public, are corrected and are withdrawn as their publisher decides.",
        "/api/v1/feeds",
        "API key",
        "The test reads the feed's first page, and stores nothing.",
    ),
    Kind.TOKENS.value: Guide(
        "Content token",
        "Generated articles that wait on the desk until an editor publishes or rejects them.",
        "/v1/content-tokens",
        "Token id",
        "The test is a first pull: an item that is ready goes to the desk for review.",
    ),
    Kind.SPECTRA.value: Guide(
        "SPECTRA",
        "Read-only media analytics: coverage, sentiment, countries and reports.",
        "/status",
        "Credential",
        "The test asks for the service's status.",
    ),
    Kind.SOURCES.value: Guide(
        "Sources",
        "The websites and accounts behind an event feed or a news feed.",
        "/feeds",
        "API key",
        "The test lists the feed's sources.",
    ),
}

from tests.ingest.sources.fixtures import feed, service  # noqa: F401

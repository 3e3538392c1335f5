from tests.ingest.kinds.sources.fixtures import feed, service  # noqa: F401

from tests.ingest.kinds.tokens.fixtures import batch_token, service, token

__all__ = ["batch_token", "service", "token"]

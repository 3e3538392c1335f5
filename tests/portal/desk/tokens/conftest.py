from tests.ingest.tokens.fixtures import batch_token, service, token

__all__ = ["batch_token", "service", "token"]

"""Kinds that exist only in tests, and use what the real ones do not."""

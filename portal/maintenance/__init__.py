"""Keeping the record: backups, restoring one, changing the key, and checking it all."""

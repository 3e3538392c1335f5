"""Backing up, restoring, changing the secret key, vacuuming and verifying the database."""

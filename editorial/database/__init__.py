"""What differs between SQLite and PostgreSQL, or is too slow through the ORM."""

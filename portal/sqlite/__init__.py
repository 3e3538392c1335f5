"""Django's SQLite back end, following the file at its path."""

"""The full-text index, and staff's search of it."""

"""A package for each kind of connection."""

"""How connections are doing, and their alerts."""

"""Saving connections and their secrets, and testing them."""

"""One article as staff see it: its review page, history and state."""

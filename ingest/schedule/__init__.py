"""When a connection is polled, and what follows a poll."""

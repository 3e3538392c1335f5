"""A newsroom at work while its processes, servers and services fail. See docs/reliability.md."""

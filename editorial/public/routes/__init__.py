"""What answers each of the readers' addresses: pages, feeds, the API and files."""

"""A reader for each format that a wire may send. `documents.read` picks one by content."""

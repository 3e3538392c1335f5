"""The picture library's pages."""

"""Staff pages for sections, topics, authors, menus and filing."""

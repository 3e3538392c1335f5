"""Reading the files that people import: text, CSV, xlsx and OPML."""

"""The writing page, and the text that has been typed but not yet saved."""

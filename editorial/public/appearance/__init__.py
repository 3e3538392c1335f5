"""How a newsroom makes the site look its own: its identity and its theme."""

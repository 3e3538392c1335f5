"""Moving in: importing a site, and its redirects."""

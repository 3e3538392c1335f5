"""Old addresses, and where each leads now."""

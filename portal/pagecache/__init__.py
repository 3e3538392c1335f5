"""What stands between granian and Django: finished pages in memory, and threads for the rest."""

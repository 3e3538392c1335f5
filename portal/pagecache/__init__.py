"""Between granian and Django: rendered pages in memory, and bounded thread pools for the rest."""

"""The pages on which editors decide, for one article or many."""

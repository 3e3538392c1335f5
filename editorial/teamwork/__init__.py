"""What staff share about an article and readers never get: comments, assignments and the like."""

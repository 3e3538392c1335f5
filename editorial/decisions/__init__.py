"""What editors may decide, and the verbs that record it."""

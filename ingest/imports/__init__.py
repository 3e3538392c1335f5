"""Moving in from WordPress or Ghost."""

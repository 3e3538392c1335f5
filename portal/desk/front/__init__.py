"""The page where editors arrange the front page."""

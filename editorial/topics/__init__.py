"""What staff do to sections, tags, players, competitions and authors, and to the menus."""

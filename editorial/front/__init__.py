"""How editors have arranged the front page, and which stories that puts where."""

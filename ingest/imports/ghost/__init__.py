"""Reading a Ghost export."""

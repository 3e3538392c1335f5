"""The picture library, and pictures in and outside manuscripts."""

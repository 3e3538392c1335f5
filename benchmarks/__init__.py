"""Measurements, run from a checkout. `python -m benchmarks --help` is the way in."""

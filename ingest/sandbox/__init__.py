"""Small HTTP servers that keep each upstream's contract, for the demo, tests and benchmarks."""

"""Small HTTP servers that keep each upstream's contract, for the demo, the tests and the benchmarks."""

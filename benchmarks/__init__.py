"""Measurements through the public API. docs/benchmarks has the commands and results."""

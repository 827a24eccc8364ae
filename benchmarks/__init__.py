"""Measurements through the public API. docs/benchmarks.md has the commands and results."""

"""Exact solvers for a taste. They see only a model's NumPy evaluation, never bcemo's code."""

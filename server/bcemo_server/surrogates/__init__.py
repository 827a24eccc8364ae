"""Gaussian processes that stand in for a costly simulator, and choose what it evaluates next."""

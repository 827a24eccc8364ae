"""Moves designs onto their constraints, a population at a time."""

"""Repair, and solvers for one aim at a time, which use what a problem's formulas reveal."""

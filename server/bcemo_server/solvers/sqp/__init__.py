"""Sequential quadratic programming on a design's real variables, by SciPy's SLSQP."""

"""Array code for the suites of benchmarks that pymoo evaluates slowly. Tests compare the two."""

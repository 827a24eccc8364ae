"""NSGA-II on arrays. Every objective is minimised."""

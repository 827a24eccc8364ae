"""The experiments of the two papers that bcemo implements."""

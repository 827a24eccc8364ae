"""What the cells of a column mean: numbers, units, durations and words."""

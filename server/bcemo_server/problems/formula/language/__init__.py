"""From the text of formulas to a graph. Shapes, indices and sizes are checked on the way."""

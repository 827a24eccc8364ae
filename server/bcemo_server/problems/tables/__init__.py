"""A choice among listed rows, and changes to them while a run is asking about them."""

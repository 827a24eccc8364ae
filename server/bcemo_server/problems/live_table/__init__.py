"""Changes to the rows of a table that a run is already asking about."""

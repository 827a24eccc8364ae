"""An external run's search, what is told of its evaluations, and what is done about failures."""

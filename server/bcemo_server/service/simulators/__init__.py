"""What is told of an external run's evaluations, and done about its failures."""

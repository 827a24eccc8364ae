"""BC-EMO: a run is plain data, and each transition is a pure function of it."""

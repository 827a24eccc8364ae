"""Groups and panels of simulated members, and one panel of real people."""

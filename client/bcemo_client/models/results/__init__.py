"""What can be read of a run: its ranking, recommendation, report, rows and group."""

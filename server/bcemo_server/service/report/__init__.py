"""The report: one snapshot of a run, as sections that someone who was not there can follow."""

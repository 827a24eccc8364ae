"""The sections that only a group's report has."""

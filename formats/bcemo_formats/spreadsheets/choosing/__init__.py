"""Applies what a person chose: which rows to keep, and which columns are objectives."""

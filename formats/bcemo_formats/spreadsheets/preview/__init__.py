"""Describes a table to a person who has yet to say what matters in it."""

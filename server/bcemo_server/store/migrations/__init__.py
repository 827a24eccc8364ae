"""Alembic's script directory. A released migration is never edited."""

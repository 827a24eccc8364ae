"""The bcemo service."""

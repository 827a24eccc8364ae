"""The `bcemo` command."""

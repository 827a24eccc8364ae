"""The wire contract of bcemo: see `bcemo.v1`."""

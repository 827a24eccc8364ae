"""The Connect protocol and the page, on one port."""

"""The files of the decision maker's page, in `static`."""

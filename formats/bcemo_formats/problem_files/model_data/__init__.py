"""Turns a problem file's short forms of data and labels into the fields of `problem.proto`."""

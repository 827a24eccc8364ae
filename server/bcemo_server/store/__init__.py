"""Where runs are kept: the schema, its migrations and the encoding of a run."""

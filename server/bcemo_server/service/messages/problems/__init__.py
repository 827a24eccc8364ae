"""Problems and their parts."""

"""Several people deciding together: whom a call is about, and the use cases that differ."""

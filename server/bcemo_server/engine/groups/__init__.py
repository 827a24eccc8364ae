"""A group's search and result. `engine.seats` has each member's own part."""

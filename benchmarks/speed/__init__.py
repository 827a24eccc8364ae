"""Times every feature through every interface."""

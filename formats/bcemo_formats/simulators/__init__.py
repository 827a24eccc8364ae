"""What client and server share about an external problem's results."""

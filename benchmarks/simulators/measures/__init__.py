"""What is measured through a server, and how it is set beside the peers."""

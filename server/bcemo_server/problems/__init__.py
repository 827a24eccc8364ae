"""What is optimised. Values here are in the user's own signs and units."""

"""What workers evaluate, and what they have done."""

"""Why one solution leads another, and what would have to change for the other to lead."""

"""Pictures of solutions: where they come from, and how they are made small and safe to show."""

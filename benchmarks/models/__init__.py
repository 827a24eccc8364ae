"""Planning and design models with exact answers: regret through a server, beside pymoo."""

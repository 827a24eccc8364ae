"""Regret for the answers given: the learners beside BoTorch, with simulated decision makers."""

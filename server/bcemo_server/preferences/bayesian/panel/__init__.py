"""The prior that a large group learns from its own members, by empirical Bayes."""

"""Answers, and the learners that turn them into values and queries. Objectives are minimised."""

"""A posterior over what the person values and over how reliably they answer."""

from bcemo_server.preferences.bayesian.learner import Bayesian, BayesianSettings

__all__ = ["Bayesian", "BayesianSettings"]

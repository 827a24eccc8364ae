"""Bayesian preference learning: a posterior over a person's taste and how reliably they answer.

A taste is a value function, held here as a cost, so lower is better. The posterior is a set of
equally weighted particles. Each is a vector of latent numbers that `prior` maps to a taste, a noise
scale and a lapse rate.

The constants that shape learning were tuned on simulated people (see docs/benchmarks). Where no
comment says how one was chosen, nothing more is recorded.
"""

from bcemo_server.preferences.bayesian.learner import Bayesian, BayesianSettings

__all__ = ["Bayesian", "BayesianSettings"]

"""What a member's query aims at: their favourite, and what the group's choice would cost them.

The rest of the group is imagined, with tastes from the prior. Aiming at its real contenders would
show a member where the others are heading, and make the result depend on who answered first.
"""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Singles
from bcemo_server.preferences.bayesian.queries.scores import Aim

_GROUPS = 128  # Imagined ones, each of one particle and up to three others.
_MOST_COMPROMISES = 40
# These two, and the equal weight of both aims, were chosen with benchmarks/groups on other seeds.
_OWN_SAY = 0.15, 0.8  # The bounds of the share of an imagined group that thinks as the member does.
# The average rule needs only the differences between losses, but the fairest their level too.
_LEVEL_IGNORED = 0.7
_LEAST_VARIANCE = 1e-9


def with_compromises(own: Aim, regrets: Singles, others: Singles, rng: Generator) -> Aim:
    """For the member's `regrets` (rows, particles) and those of `others` (rows, tastes)."""
    choices = _imagined_losses(regrets, others, rng).argmin(axis=0)
    rows = np.array(list(dict.fromkeys(choices.tolist()))[:_MOST_COMPROMISES])
    votes, losses = np.bincount(choices)[rows].astype(np.float32), regrets[rows].T
    levels = losses @ votes / votes.sum()
    targets = (losses - _LEVEL_IGNORED * levels[:, None]) * np.sqrt(votes)
    both = np.hstack((_standardised(own.targets), _standardised(targets)))
    return Aim(np.append(own.contenders, rows), both)


def _imagined_losses(regrets: Singles, others: Singles, rng: Generator) -> Singles:
    """(rows, groups). In half of them the others are of one mind, and half follow each rule."""
    say = rng.uniform(*_OWN_SAY, _GROUPS).astype(np.float32)
    are_alike, is_average = rng.random((2, _GROUPS)) < 0.5
    three = others[:, rng.integers(others.shape[1], size=(3, _GROUPS))]
    own = say * regrets[:, rng.integers(regrets.shape[1], size=_GROUPS)]
    rest = (1 - say) * np.where(are_alike, three[:, 0], three.mean(axis=1))
    return np.where(is_average, own + rest, np.maximum(own, rest))


def _standardised(targets: Singles) -> Singles:
    return np.asarray(targets / np.sqrt(targets.var(axis=0).sum() + _LEAST_VARIANCE))

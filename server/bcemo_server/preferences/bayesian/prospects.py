"""What each taste would lose by each solution of a front."""

import numpy as np

from bcemo_server.arrays import Indices, Singles
from bcemo_server.preferences.bayesian.points import Points
from bcemo_server.preferences.bayesian.tastes import Tastes

_SHORTLIST = 300
_SCOUTS = 64


class Prospects:
    """Of the front's `rows`, which on a large front are only those that matter."""

    def __init__(self, front: Singles, latents: Singles) -> None:
        self.rows = np.arange(len(front))
        if len(front) > _SHORTLIST:
            self.rows = _shortlist(Tastes(latents[:, :_SCOUTS]).costs_in_blocks(front))
        self.tastes = Tastes(latents)
        self.costs = self.tastes.costs(Points.of(front[self.rows]))  # (rows, particles)
        self.regrets = regrets(self.costs)
        self.losses = self.regrets.mean(axis=1)


def regrets(costs: Singles) -> Singles:
    """As shares of each taste's range over the rows."""
    excess: Singles = costs - costs.min(axis=0)
    excess /= np.maximum(excess.max(axis=0), 1e-12)
    return excess


def _shortlist(costs: Singles) -> Indices:
    """Near-favourites, safe choices, each taste's worst, and a thin sample of the rest."""
    lost = regrets(costs)
    hopeful = lost.min(axis=1).argsort(kind="stable")[: _SHORTLIST // 2]
    safe = lost.mean(axis=1).argsort(kind="stable")[: _SHORTLIST // 4]
    sample = np.arange(0, len(costs), len(costs) // 50)
    return np.unique(np.concatenate((hopeful, safe, costs.argmax(axis=0), sample)))

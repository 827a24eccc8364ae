"""What a query aims at when the best few solutions matter, and not only the best."""

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask, Singles
from bcemo_server.preferences.bayesian.queries.scores import Aim

_CONTENDERS = 48  # The solutions whose place in the shortlist is most in doubt.


def aim_at_shortlist(costs: Singles, size: int) -> Aim:
    """The targets say whether each contender is among a particle's best.

    `costs` are (solutions, particles). The favourite counts too, since it is recommended.
    """
    ranks = costs.argsort(axis=0).argsort(axis=0)
    places = (ranks < size) + np.float32(0.5) * (ranks == 0)
    # Among those whose place is not in doubt, the best come first.
    contenders = np.lexsort((ranks.mean(axis=1), -places.var(axis=1)))[:_CONTENDERS]
    return Aim(contenders, places[contenders].T)


def trading_off(points: Floats) -> Mask:
    """(points, points): whether neither of a pair dominates the other."""
    is_ever_better = (points[:, None] < points).any(axis=2)
    return np.asarray(is_ever_better & is_ever_better.T)


def without_dominated(rows: Indices, points: Floats) -> Indices:
    """Those of `rows` that trade off with every earlier one."""
    return rows[~np.tril(~trading_off(points[rows]), -1).any(axis=1)]

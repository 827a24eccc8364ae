"""Twins: solutions that a person cannot tell apart. A search crowds many around its best."""

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.engine.population import archive
from bcemo_server.engine.state import RunState

_ALIKE = 0.01  # Of the front's range: about three pixels on the page's chart.
_ALIKE_WITHOUT_RANGE = 1e-3  # Of the value itself, for an objective that the front does not vary.


def without_twins(state: RunState, objectives: Floats, feasible_count: int) -> Indices:
    """The places in a ranking that are no twin of an earlier one that is kept.

    `objectives` are raw values or costs, which have the same units. Rows of a table are all kept.
    """
    if not state.settings.searches():
        return np.arange(len(objectives))
    tolerances = _tolerances(state, objectives[0])
    is_feasible = np.arange(len(objectives)) < feasible_count
    kept, left = [], np.arange(len(objectives))
    while len(left):
        first, left = left[0], left[1:]
        kept.append(first)
        differs = (np.abs(objectives[left] - objectives[first]) > tolerances).any(axis=1)
        left = left[differs | (is_feasible[left] != is_feasible[first])]
    return np.array(kept)


def _tolerances(state: RunState, leader: Floats) -> Floats:
    best, worst = archive.bounds_of(state, archive.choosable(state).objectives)
    has_range = (best < worst) & (len(leader) > 1)
    return np.where(
        has_range, _ALIKE * worst - _ALIKE * best, _ALIKE_WITHOUT_RANGE * np.abs(leader)
    )

"""Ties for first place.

A solver finds a share of exactly 0, and evolution then a twin with 0.000000001 that rounding error
values a hair higher. A planner wants the former.
"""

import numpy as np

from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.search.population import Solutions

_VALUE_TIE = 2e-5  # As a share of the learned values' range, a little above their rounding error.
_COST_TIE = 1e-8  # As a share of a lone objective, a little above what tolerances can gain.
_ROUND_DECIMALS = 6
_LARGEST_ROUNDED = 1e15  # Rounding a much larger number would overflow.


def plainest_best(
    feasible: Solutions, model: ValueModel | None
) -> tuple[Solutions, Solutions] | None:
    """The tied solution with most round numbers, and those that would outrank it.

    None if nothing says which solution is best.
    """
    costs, designs = feasible.objectives, feasible.variables
    if costs.shape[1] == 1:
        values, tie = -costs[:, 0], _COST_TIE * abs(costs.min())
    elif model:
        values = model.values(costs)
        tie = _VALUE_TIE * np.ptp(values)
    else:
        return None
    rounded = designs.clip(-_LARGEST_ROUNDED, _LARGEST_ROUNDED).round(_ROUND_DECIMALS)
    plainness = (designs == rounded).sum(axis=1)
    leader = np.lexsort((values, plainness, values >= values.max() - tie))[-1:]
    outranks = (values >= values[leader]) | (costs <= costs[leader]).all(axis=1)
    return feasible.take(leader), feasible.take(
        np.flatnonzero(outranks & (plainness < plainness[leader]))
    )

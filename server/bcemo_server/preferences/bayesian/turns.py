"""Several tastes take turns to pick their next favourite."""

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Singles


def first_turns(costs: Singles) -> NDArray[np.int32]:
    """For `costs` (points, tastes): the turn that first picks each point.

    Sorting values is many times quicker than argsort. So each point's number takes the place of
    the last bits of its regret, and floats that are not negative sort as their bits do.
    """
    count, tastes = costs.shape
    costs = costs.T.copy()
    costs[0] = np.add.reduce(costs)  # The safest choice goes first.
    mask = (1 << count.bit_length()) - 1
    costs -= np.minimum.reduce(costs, axis=1, keepdims=True)
    keys, numbers = costs.view(np.int32), np.arange(count, dtype=np.int32)
    keys &= ~mask
    keys |= numbers
    keys.sort()
    keys &= mask
    turns = numbers * tastes + np.arange(tastes, dtype=np.int32)[:, None]
    firsts = np.full(count, keys.size, np.int32)
    np.minimum.at(firsts, keys.ravel(), turns.ravel())
    return firsts

"""Random numbers that depend only on the seed and on where in the run they are used.

No generator's state is carried along, so a run is the same however its calls were sliced.
"""

import functools
from enum import IntEnum

import numpy as np
from numpy.random import Generator

from bcemo_server.preferences.learner import Randomness


class Use(IntEnum):
    """Each has a stream of its own, so that a change to one leaves the others as they are."""

    SAMPLING = 0
    VARIATION = 1
    REPAIR = 2
    ASKING = 3
    LEARNING = 4
    MOVING = 5
    SOLVING = 6
    FORECASTING = 7
    EXPLAINING = 8


def generator(seed: int, use: Use, occasion: int) -> Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(use, occasion)))


def for_learning(seed: int) -> Randomness:
    return functools.partial(generator, seed, Use.LEARNING)

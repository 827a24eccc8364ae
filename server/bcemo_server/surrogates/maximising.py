"""A short evolution in the unit cube, for functions of designs that are quick to compute."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.surrogates.inputs import Inputs

_RANDOM_STARTS = 100
_GENERATIONS = 7
_CHILDREN = 100
_SURVIVORS = 20
_STEP_DECADES = -2.7, -0.3  # Steps run from about 0.002 to 0.5 of a range, evenly in the logarithm.
_DIFFERENTIAL_SHARE = 0.4
_REDRAWN_SHARE = 0.25  # Of the children, in which a variable jumps anywhere, often to a bound.


def best_designs(
    worth: Callable[[Floats], Floats], inputs: Inputs, seeds: Floats, barred: Floats, rng: Generator
) -> tuple[Floats, Floats]:
    """Some designs that are not `barred`, best first, and their worth. There may be none."""
    designs, scores = seeds[:0], np.empty(0)
    new = np.concatenate((seeds, varied(inputs, seeds, _CHILDREN, rng), scattered(inputs, rng)))
    for _ in range(_GENERATIONS):
        new = without_repeats(new, np.concatenate((barred, designs)))
        if len(new):
            designs, scores = np.concatenate((designs, new)), np.concatenate((scores, worth(new)))
        kept = (-scores).argsort(kind="stable")[:_SURVIVORS]
        designs, scores = designs[kept], scores[kept]
        new = varied(inputs, designs, _CHILDREN, rng) if len(designs) else scattered(inputs, rng)
    return designs, scores


def scattered(inputs: Inputs, rng: Generator) -> Floats:
    """Random designs. Half of them have many variables at a bound, where optima often are."""
    points = rng.random((_RANDOM_STARTS, len(inputs)))
    points[::2] = 2 * points[::2] - 0.5
    return inputs.designs(points)


def varied(inputs: Inputs, parents: Floats, count: int, rng: Generator) -> Floats:
    """Children of `parents`, of which the first are likelier to have any."""
    points, shape = inputs.points(parents), (count, len(inputs))
    chosen = (len(points) * rng.random((3, count)) ** [[2], [1], [1]]).astype(np.intp)
    children, one, other = points[chosen]
    kinds, lengths, shares = rng.random((3, count, 1))
    # From one variable to all of them. Moving few leaves the others on their bounds.
    draws = rng.random(shape)
    is_least = draws == draws.min(axis=1, keepdims=True)
    is_moved = is_least | (draws < np.square(shares))
    steps = is_moved * rng.standard_normal(shape) * 10 ** np.interp(lengths, (0, 1), _STEP_DECADES)
    children += np.where(kinds < _DIFFERENTIAL_SHARE, 1.2 * lengths * (one - other), steps)
    # A variable that was at rest starts from anywhere, should it become active.
    is_redrawn = (is_least & (kinds > 1 - _REDRAWN_SHARE)) | inputs.inactive(parents)[chosen[0]]
    return inputs.designs(np.where(is_redrawn, rng.uniform(-0.2, 1.2, shape), children))

"""The front that a simulator is predicted to have."""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Solutions
from bcemo_server.search.selection import Scorer, feasible_front, select
from bcemo_server.surrogates.emulator import Emulator
from bcemo_server.surrogates.maximising import scattered, varied

_GENERATIONS = 12
_CHILDREN = 160
_SPREAD = 70  # Solutions from all over the front,
_FAVOURED = 50  # and those that the person's plausible tastes like best.
# These designs are picked for looking good, by models that take their fitted parameters as known.
# So their ranges hold the truth as often as they claim only if widened by this factor,
_WIDENING = 1.1
_WIDENING_OF_FEW = 10  # plus this over the number of results.


def forecast(
    emulator: Emulator, seeds: Floats, feasibility: Feasibility, favour: Scorer, rng: Generator
) -> Solutions:
    """It evolves the predictions, starting from the designs `seeds`."""
    inputs = emulator.inputs
    kept = emulator.predicted(
        without_repeats(np.vstack((seeds, scattered(inputs, rng))), seeds[:0])
    )
    for _ in range(_GENERATIONS):
        if not len(kept):
            break
        kept = _survivors(kept, feasibility, favour)
        parents = rng.permutation(kept.variables)
        children = without_repeats(varied(inputs, parents, _CHILDREN, rng), parents)
        kept = kept.joined(emulator.predicted(children))
    front = feasible_front(_survivors(kept, feasibility, favour), feasibility)
    widening = _WIDENING + _WIDENING_OF_FEW / np.count_nonzero(emulator.history.succeeded())
    return emulator.estimated(front.variables, widening)


def _survivors(pool: Solutions, feasibility: Feasibility, favour: Scorer) -> Solutions:
    favoured = select(pool, _FAVOURED, feasibility, favour).solutions
    return favoured.union(feasible_front(pool, feasibility).spread(_SPREAD))

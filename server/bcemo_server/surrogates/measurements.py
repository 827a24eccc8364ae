"""What the results say of the designs that have been evaluated."""

import numpy as np
from msgspec.structs import replace

from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.duplicates import averaged_repeats
from bcemo_server.search.population import Estimates, Solutions
from bcemo_server.surrogates.emulator import Emulator
from bcemo_server.surrogates.history import History


def best_estimates(history: History, schema: ProblemSchema, emulator: Emulator | None) -> Solutions:
    """One solution for each design that has succeeded.

    A noisy objective takes the emulator's estimate, which discounts a lucky draw by what the other
    results say. Without an emulator its range is unknown.
    """
    rows = history.succeeded()
    designs, values, counts = averaged_repeats(history.designs[rows], history.values[rows])
    is_noisy, count = np.array([o.noisy for o in schema.objectives]), len(schema.objectives)
    lows = highs = np.full((len(designs), count), np.nan)
    if emulator and is_noisy.any():
        estimated = emulator.estimated(designs)
        values[:, :count] = np.where(is_noisy, estimated.raw_objectives, values[:, :count])
        lows, highs, _ = estimated.known_estimates()
    lows, highs = (np.where(is_noisy, ends, values[:, :count]) for ends in (lows, highs))
    solutions = Solutions.of(designs, values, Criteria(schema))
    return replace(solutions, estimates=Estimates(lows, highs, counts))

"""The seam between a run and the ways of choosing what to evaluate."""

from typing import Protocol

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.engine.state import RunState
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.population import Solutions


class StartingSolutions(Struct, frozen=True):
    """Designs that the user has given to start from. Only the surrogate strategy gets repeats."""

    designs: Floats  # Yet to be evaluated.
    solutions: Solutions  # Evaluated already, or failed; these spend no budget.

    @classmethod
    def none(cls, schema: ProblemSchema) -> "StartingSolutions":
        designs = np.empty((0, len(schema.variables)))
        values = np.empty((0, len(schema.objectives) + len(schema.constraints)))
        return cls(designs, Solutions.of(designs, values, Criteria(schema)))


class Strategy(Protocol):
    """Proposes designs, a row each, whoever evaluates them.

    It is made anew for each slice of a search, so it may keep only what it can compute again. Its
    random numbers come from `randomness.generator`. It may take long: no answer waits for it, and
    if one changes the run meanwhile, the proposal is dropped and made again.
    """

    def first_designs(self, starting: StartingSolutions) -> Floats:
        """The starting designs that lack values, followed by the strategy's own."""

    def next_designs(self, state: RunState, count: int) -> Floats:
        """Up to `count` distinct designs that the population lacks; there may be none.

        `state` has the evaluated solutions that the run keeps, and its value model. Nothing is
        pending, since a run asks only when all earlier designs have their results.
        """

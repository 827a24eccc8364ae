"""What either strategy starts from."""

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats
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

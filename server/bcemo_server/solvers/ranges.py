"""What a model's outputs must lie within."""

from typing import NamedTuple

import numpy as np

from bcemo_server.arrays import Floats, Indices, row_keys
from bcemo_server.problems.schema import ProblemSchema

_DECIMALS = 7  # To which two constraints' scaled slacks must agree.


class Ranges(NamedTuple):
    """Limits on the objectives, then the constraints' bounds."""

    lower: Floats  # (outputs,), infinite where absent
    upper: Floats

    @classmethod
    def of(cls, schema: ProblemSchema) -> "Ranges":
        """With no limits."""
        ends = [(constraint.lower, constraint.upper) for constraint in schema.constraints]
        lower, upper = np.array([*[(None, None)] * len(schema.objectives), *ends], float).T
        return cls(
            np.where(np.isnan(lower), -np.inf, lower), np.where(np.isnan(upper), np.inf, upper)
        )

    def with_opposites_joined(self, rows: Indices, sample: Floats) -> "Ranges":
        """Those `rows` that are like `h <= 0` and `h >= 0` in a `sample` become equalities."""
        lower, upper = np.array(self)
        rows = rows[np.isinf(lower[rows]) != np.isinf(upper[rows])]
        with np.errstate(all="ignore"):
            slacks = np.nan_to_num(np.minimum(sample - lower, upper - sample)[:, rows].T)
            scaled = np.nan_to_num(slacks / np.abs(slacks).max(axis=1, keepdims=True))
        scaled = scaled.round(_DECIMALS) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
        known = set(row_keys(scaled))
        has_opposite = np.array([key in known for key in row_keys(0.0 - scaled)], np.bool_)
        rows = rows[has_opposite & (np.ptp(scaled, axis=1) > 0)]
        lower[rows] = upper[rows] = np.where(np.isinf(lower), upper, lower)[rows]
        return Ranges(lower, upper)

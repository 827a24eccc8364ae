"""The objectives' costs in a linear model. A distance from a target needs a column of its own."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.problems.criteria import Criteria

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class Costs(NamedTuple):
    model: LinearModel  # With the columns that the costs need, after its own.
    matrix: "csr_array"  # (objectives, columns)
    offsets: Floats  # (objectives,)


def costs_in(model: LinearModel, criteria: Criteria) -> Costs:
    """A distance's column is only held at or above the distance, on either side of the target.

    That is exact for an aim that never prefers a higher cost, which pushes the column down to it.
    """
    from scipy import sparse

    count, targeted = len(criteria), criteria.targeted
    signs = criteria.slopes(np.zeros(count))
    signs[targeted] = 0
    signed = sparse.diags_array(signs, format="csr") @ model.outputs[:count]
    offsets = signs * model.offsets[:count]
    if not len(targeted):
        return Costs(model, signed, offsets)
    outputs, misses = model.outputs[targeted], model.offsets[targeted] - criteria.targets
    # In the unit of its output's coefficients, since HiGHS's tolerances are absolute.
    units = [typical_size(outputs[[row]].data) for row in range(len(targeted))]
    distances = sparse.diags_array(units, format="csr")
    sides = sparse.block_array([[outputs, -distances], [-outputs, -distances]])
    free = np.full(len(targeted), np.inf)
    widened = model._replace(
        lower=np.r_[model.lower, np.zeros(len(free))],
        upper=np.r_[model.upper, free],
        integral=np.r_[model.integral, np.zeros(len(free), np.bool_)],
        ties=sparse.vstack((padded(model.ties, sides.shape[1]), sides), "csr"),
        tie_lower=np.r_[model.tie_lower, -free, -free],
        tie_upper=np.r_[model.tie_upper, -misses, misses],
        outputs=padded(model.outputs, sides.shape[1]),
    )
    placed = sparse.csr_array(np.eye(count)[:, targeted] * units)
    return Costs(widened, sparse.hstack((signed, placed), "csr"), offsets)


def typical_size(coefficients: Floats) -> float:
    """The geometric mean of those that are not 0, or 1 if all are."""
    sizes = np.abs(coefficients[coefficients != 0])
    return float(np.exp(np.log(sizes).mean())) if len(sizes) else 1.0


def padded(matrix: "csr_array", column_count: int) -> "csr_array":
    wider = matrix.copy()
    wider.resize((matrix.shape[0], column_count))
    return wider

"""Duran and Grossmann's outer approximation: tangents stand in for a model's nonlinear terms.

HiGHS then chooses the discrete variables under the exact linear constraints, and SLSQP the real
ones. Terms need not be convex, so this proves nothing.
"""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.aims import bundle
from bcemo_server.solvers.linear.program import Effort, Rows, solutions
from bcemo_server.solvers.sqp.polishing import polished
from bcemo_server.solvers.task import Task

_ROUNDS = 3
_NODES = 30
_LEAST_GAP = 1e-3
_ROUNDING = 1e-9  # As a share of a term's value, by which a tangent may cross it.


def approximated(task: Task, linear: LinearModel, known: Solutions, least_gain: float) -> Solutions:
    """The best of a few rounds, with tangents at the `known` solutions and at each new one."""
    effort = Effort(max(least_gain, _LEAST_GAP), _NODES)
    for _ in range(_ROUNDS):
        known = task.best(known, len(known))
        planes, cuts = bundle(task.aim, known.objectives), _cuts(linear, known.variables)
        found, bound = solutions(task, linear, planes, effort, cuts)
        violation, value = task.merit(known.head(1))
        if not len(found) or (not violation and bound > value - least_gain):
            break
        count, known = len(known), known.union(found).union(polished(task, found, least_gain / 100))
        if len(known) == count:
            break
    return task.best(known)


def _cuts(linear: LinearModel, designs: Floats) -> Rows:
    """Tangents at the first design, and those at the others that cut off none of the designs."""
    from scipy import sparse

    values, slopes = linear.term_tangents(designs)  # (designs, terms), (designs, terms, variables)
    intercepts = values - np.matvec(slopes, designs)
    errors = intercepts[..., None] + slopes @ designs.T - values.T  # (tangents, terms, designs)
    tolerances = _ROUNDING * np.abs(values).max(axis=0)[:, None]
    is_first = np.arange(len(designs))[:, None] == 0
    is_below = linear.gains_by_falling & (is_first | (errors <= tolerances).all(axis=2))
    is_above = linear.gains_by_rising & (is_first | (errors >= -tolerances).all(axis=2))
    at, terms = ((is_below | is_above) & np.isfinite(intercepts)).nonzero()
    shape = len(at), len(linear.lower)
    matrix = sparse.csr_array(-slopes[at, terms])
    matrix.resize(shape)
    matrix += sparse.csr_array(
        (np.ones(len(at)), (np.arange(len(at)), linear.term_columns[terms])), shape
    )
    return Rows(
        matrix,
        np.where(is_below, intercepts, -np.inf)[at, terms],
        np.where(is_above, intercepts, np.inf)[at, terms],
    )

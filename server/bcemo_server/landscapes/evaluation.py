"""The values of a batch of solutions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bcemo_server.arrays import Floats, Mask
from bcemo_server.landscapes.terms import Landscape, Terms, VariableSets, distinct_rows

# A matrix product beats going term by term while at least one entry in this many is a term.
_SPARSEST_MATRIX = 12
_SOLUTIONS_AT_ONCE = 512
_ROWS_AT_ONCE = 256


class _Sum(NamedTuple):
    """The sum, over rows, of the product of a row's variables times its weight.

    With weights (rows, variables), a row's weight is itself a weighted sum of the variables. All
    terms that differ only in their last variable are then one row of a matrix product.
    """

    variables: VariableSets
    weights: Floats


class Evaluator:
    def __init__(self, landscape: Landscape) -> None:
        objectives = [objective.exact_terms() for objective in landscape.objectives]
        self.maxima = [sum(float(np.abs(t.coefficients).sum()) for t in o) for o in objectives]
        self._sums = [[_plan(terms, landscape.variable_count) for terms in o] for o in objectives]

    def values(self, solutions: Mask) -> Floats:
        """(objectives, count) for solutions (count, variables)."""
        values = np.zeros((len(self._sums), len(solutions)))
        for start in range(0, len(solutions), _SOLUTIONS_AT_ONCE):
            batch = slice(start, start + _SOLUTIONS_AT_ONCE)
            spins = 1 - 2 * solutions[batch].T.astype(np.int8, order="C")
            wide_spins = spins.astype(np.float64)
            for total, sums in zip(values[:, batch], self._sums, strict=True):
                for variables, weights in sums:
                    for row in range(0, len(variables), _ROWS_AT_ONCE):
                        rows = slice(row, row + _ROWS_AT_ONCE)
                        total += _total(variables[rows], weights[rows], spins, wide_spins)
        return values


def _total(
    variables: VariableSets, weights: Floats, spins: NDArray[np.int8], wide_spins: Floats
) -> Floats:
    products = spins.take(variables.T, axis=0).prod(axis=0, dtype=np.int8).astype(np.float64)
    total: Floats = (
        weights @ products
        if weights.ndim == 1
        else np.einsum("ij,ij->j", weights @ wide_spins, products)
    )
    return total


def _plan(terms: Terms, variable_count: int) -> _Sum:
    if terms.variables.shape[1]:
        leading, rows = distinct_rows(terms.variables[:, :-1])
        size = len(leading) * variable_count
        if size <= _SPARSEST_MATRIX * len(terms.variables):
            cells = rows * variable_count + terms.variables[:, -1]
            weights = np.bincount(cells, terms.coefficients, size).astype(np.float64, copy=False)
            return _Sum(leading, weights.reshape(-1, variable_count))
    return _Sum(terms.variables, terms.coefficients)

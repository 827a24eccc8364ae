"""States an element that is looked up by variables."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bcemo_server.problems.formula.analysis.elements import Element
from bcemo_server.problems.formula.analysis.linear import intervals
from bcemo_server.problems.formula.analysis.linear.forms import (
    CAN_FAIL,
    FRACTIONAL,
    Form,
    number,
    sum_of,
)
from bcemo_server.problems.formula.analysis.linear.operations import Operations, term

# A node whose elements have more cases than this, taken together, is left to terms.
_MOST_CASES = 2_000

Cases = list[tuple[int, Form]]  # Each value of an index, and a form that is 1 where it has that.


class Lookups:
    """The lookups in one array."""

    def __init__(self, array: NDArray[np.object_], operations: Operations) -> None:
        self._array, self._operations = array, operations
        entries: list[Form] = list(dict.fromkeys(array.ravel().tolist()))
        self._range = intervals.hull(entries)
        self._is_bounded = all(entry.is_bounded for entry in entries)
        self._all_entries = sum_of(entries)  # It depends on whatever any of them does.

    def at(self, indices: Sequence[Form], element: Element) -> Form:
        arguments = [self._all_entries, *indices]
        is_valid = all(map(_is_valid, indices, self._array.shape))
        return (
            self._operations.table("lookup", arguments, element)
            or (is_valid and self._by_cases(indices, element[0].size))
            or term("lookup", arguments, element, self._bounds(is_valid))
        )

    def _bounds(self, is_valid: bool) -> intervals.Interval:
        return self._range if is_valid else self._range._replace(can_fail=True)

    def _by_cases(self, indices: Sequence[Form], count: int) -> Form | None:
        # Two places of an order make a travelling salesman's problem, which this states too weakly.
        if sum(index.variable in self._operations.variables.permuted for index in indices) > 1:
            return None
        if count * math.prod(index.upper - index.lower + 1 for index in indices) > _MOST_CASES:
            return None
        cases = [self._cases(index) for index in indices]
        if not self._is_bounded or not all(cases):
            return None
        return self._chosen(self._array, cases)

    def _cases(self, index: Form) -> Cases:
        if index.is_constant:
            return [(int(index.lower), number(1.0))]
        variables, table = self._operations.variables, self._operations.tables.of(index)
        if table is None or variables.one_hot(index.variable) is None:
            return []
        return [(int(v), variables.indicator(index.variable, table == v)) for v in np.unique(table)]

    def _chosen(self, array: NDArray[np.object_] | Form, cases: list[Cases]) -> Form:
        if isinstance(array, Form):
            return array
        options = [self._chosen(array[place], cases[1:]) for place, _ in cases[0]]
        switched = self._operations.products.switched
        parts = [
            switched(case, option) for (_, case), option in zip(cases[0], options, strict=True)
        ]
        return sum_of(parts).within(*intervals.hull(options)[:2])


def _is_valid(index: Form, length: int) -> bool:
    is_whole = not index.traits & (FRACTIONAL | CAN_FAIL)
    return is_whole and -length <= index.lower and index.upper < length

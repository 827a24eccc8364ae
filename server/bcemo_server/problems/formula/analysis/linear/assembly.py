"""Collects the rows of a program, with only that side of each definition which matters.

A column is *locked* downwards if a lower value could help an objective or a row. Only then does it
need the rows that keep it from falling. So a maximum that is minimised needs no binary columns.
"""

import heapq
from collections.abc import Iterable

from bcemo_server.problems.formula.analysis.linear.expansion import Expansion
from bcemo_server.problems.formula.analysis.linear.forms import Column, Form, OutOfReachError
from bcemo_server.problems.formula.analysis.linear.terms import Terms
from bcemo_server.problems.formula.analysis.linear.translation import MOST_NONZEROS
from bcemo_server.problems.formula.analysis.linear.variables import MOST_COLUMNS


class Assembly:
    def __init__(self, variables: Iterable[Column], terms: Terms) -> None:
        self._terms = terms
        self.places: dict[Form, int] = {column: i for i, column in enumerate(variables)}
        self.inequalities: list[Expansion] = []  # Each is at most 0.
        self.gains_by_falling: set[Form] = set()
        self.gains_by_rising: set[Form] = set()
        self._undefined: list[tuple[int, Column]] = []
        self._definitions: list[tuple[Column, list[Expansion]]] = []
        self._nonzeros = 0

    def row(self, form: Form, low_is_good: bool = False, high_is_good: bool = False) -> Expansion:
        row = self._terms.in_columns(form)
        for column, weight in row.weights.items():
            if column not in self.places:
                self._add(column)
            if low_is_good if weight > 0 else high_is_good:
                self.gains_by_falling.add(column)
            if high_is_good if weight > 0 else low_is_good:
                self.gains_by_rising.add(column)
        self._nonzeros += len(row.weights)
        if self._nonzeros > MOST_NONZEROS or len(self.places) > MOST_COLUMNS:
            raise OutOfReachError
        return row

    def require(self, forms: Iterable[Form]) -> list[Expansion]:
        """That each is at most 0."""
        rows = [self.row(form, low_is_good=True) for form in forms]
        self.inequalities += rows
        return rows

    def define_columns(self) -> None:
        """The newest first, since only newer columns' rows can lock a column."""
        while self._undefined:
            _, column = heapq.heappop(self._undefined)
            sides = [(column.floor, self.gains_by_falling), (column.ceiling, self.gains_by_rising)]
            forms = [form for rows, locked in sides if rows and column in locked for form in rows()]
            self._definitions.append((column, self.require(forms)))

    def resting_on_terms(self) -> set[Form]:
        """The terms, and the columns that are defined through any."""
        found: set[Form] = set(self._terms.columns)
        for column, rows in reversed(self._definitions):
            if any(not found.isdisjoint(row.weights) for row in rows):
                found.add(column)
        return found

    def _add(self, column: Form) -> None:
        self.places[column] = len(self.places)
        if isinstance(column, Column) and column.floor:
            heapq.heappush(self._undefined, (-column.serial, column))

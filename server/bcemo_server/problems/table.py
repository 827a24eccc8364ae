"""A choice among listed rows. A row's design is its index."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Indices
from bcemo_server.errors import invalid
from bcemo_server.problems.outline import Objective, Outline
from bcemo_server.problems.problem import Caption, Problem


class TableSpec(Struct, frozen=True, tag="table"):
    objectives: tuple[Objective, ...]
    values: Floats  # (rows, objectives), NaN where missing
    labels: tuple[str, ...]
    attributes: tuple[Mapping[str, str], ...]
    row_numbers: Indices  # Rising, so each is a row's own.

    def build(self) -> Problem:
        return Table(self)


class Table(Problem):
    def __init__(self, spec: TableSpec) -> None:
        self._spec = spec
        self._incomplete = np.isnan(spec.values).any(axis=1)
        if self._incomplete.all():
            raise invalid("rows", "needs at least one row with a value for every objective")
        skipped_rows = spec.row_numbers[self._incomplete]
        self.outline = Outline((), spec.objectives, skipped_rows=tuple(skipped_rows.tolist()))

    def fixed_designs(self) -> Floats:
        return np.flatnonzero(~self._incomplete).astype(np.float64)[:, None]

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        return self._spec.values[designs[:, 0].astype(np.intp)], np.empty((len(designs), 0))

    def captions(self, designs: Floats) -> list[Caption]:
        labels, attributes = self._spec.labels, self._spec.attributes
        rows = designs[:, 0].astype(np.intp)
        numbers = self._spec.row_numbers[rows].tolist()
        return [
            Caption(f"row-{number}", labels[row], attributes[row], number)
            for row, number in zip(rows.tolist(), numbers, strict=True)
        ]

"""A choice among listed rows. A row's design is its index."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.errors import invalid
from bcemo_server.problems.outline import Objective, Outline
from bcemo_server.problems.problem import Caption, Problem


class TableSpec(Struct, frozen=True, tag="table"):
    objectives: tuple[Objective, ...]
    values: Floats  # (rows, objectives), NaN where missing
    labels: tuple[str, ...]
    attributes: tuple[Mapping[str, str], ...]

    def build(self) -> Problem:
        return Table(self)


class Table(Problem):
    def __init__(self, spec: TableSpec) -> None:
        self._spec = spec
        self._incomplete = np.isnan(spec.values).any(axis=1)
        if self._incomplete.all():
            raise invalid("rows", "needs at least one row with a value for every objective")
        skipped_rows = np.flatnonzero(self._incomplete) + 1
        self.outline = Outline((), spec.objectives, skipped_rows=tuple(skipped_rows.tolist()))

    def fixed_designs(self) -> Floats:
        return np.flatnonzero(~self._incomplete).astype(np.float64)[:, None]

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        return self._spec.values[designs[:, 0].astype(np.intp)], np.empty((len(designs), 0))

    def captions(self, designs: Floats) -> list[Caption]:
        labels, attributes = self._spec.labels, self._spec.attributes
        return [
            Caption(f"row-{row + 1}", labels[row], attributes[row], row + 1)
            for row in designs[:, 0].astype(np.intp).tolist()
        ]

"""A choice among listed rows. A row's design is its index."""

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices
from bcemo_server.errors import invalid, quoted
from bcemo_server.problems.captions import PackedCaptions
from bcemo_server.problems.criteria import criterion_of
from bcemo_server.problems.exclusions import for_missing_values
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Exclusion, Objective, ProblemSchema

row_id = "row-{}".format


class TableSpec(Struct, frozen=True, tag="table"):
    objectives: tuple[Objective, ...]
    values: Floats  # (rows, objectives), NaN where missing
    packed_captions: PackedCaptions = field(name="notes")  # Stored under its old name.
    row_numbers: Indices  # Rising, so each is a row's own.
    exclusions: tuple[Exclusion, ...] = ()  # Rows of the source that are not here.
    keeps_gaps: bool = False

    def build(self) -> Problem:
        return Table(self)


class Table(Problem):
    def __init__(self, spec: TableSpec) -> None:
        self._spec = spec
        gaps, objectives = np.isnan(spec.values), spec.objectives
        self._incomplete = gaps.all(axis=1) if spec.keeps_gaps else gaps.any(axis=1)
        if spec.keeps_gaps:
            objectives = tuple(map(_with_gap_value, objectives, spec.values.T))
        if self._incomplete.all():
            raise invalid("rows", "needs at least one row with a value for every objective")
        skipped_rows = spec.row_numbers[self._incomplete]
        gaps &= self._incomplete[:, None]
        lacking = for_missing_values(spec.objectives, gaps, spec.row_numbers, spec.packed_captions)
        self.schema = ProblemSchema(
            (),
            objectives,
            skipped_rows=tuple(skipped_rows.tolist()),
            exclusions=spec.exclusions + lacking,
        )

    def fixed_designs(self) -> Floats:
        return np.flatnonzero(~self._incomplete).astype(np.float64)[:, None]

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        return self._spec.values[_rows(designs)], np.empty((len(designs), 0))

    def ids(self, designs: Floats) -> list[str]:
        return list(map(row_id, self._spec.row_numbers[_rows(designs)].tolist()))

    def packed_captions(self, designs: Floats) -> PackedCaptions:
        return tuple(map(self._spec.packed_captions.__getitem__, _rows(designs).tolist()))


def _with_gap_value(objective: Objective, column: Floats) -> Objective:
    if not len(known := column[~np.isnan(column)]):
        raise invalid("rows", f"needs at least one row with a value for {quoted(objective.name)}")
    # Not the worst grade present: if all the known ones are "yes", a gap would count as that.
    worst = 0.0 if objective.grades else known[criterion_of(objective).costs(known).argmax()]
    return replace(objective, gap_value=float(worst))


def _rows(designs: Floats) -> Indices:
    return designs[:, 0].astype(np.intp)

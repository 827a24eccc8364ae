"""A choice among listed rows. A row's design is its place in the `TableSpec`."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices, Mask, are_alike
from bcemo_server.errors import invalid, quoted
from bcemo_server.problems.captions import PackedCaptions
from bcemo_server.problems.criteria import criterion_of
from bcemo_server.problems.problem import Problem
from bcemo_server.problems.schema import Exclusion, Objective, ProblemSchema
from bcemo_server.problems.tables.exclusions import for_missing_values

row_id = "row-{}".format


class TableSpec(Struct, frozen=True, tag="table"):
    objectives: tuple[Objective, ...]
    values: Floats  # (rows, objectives), NaN where missing
    packed_captions: PackedCaptions = field(name="notes")  # Stored under its old name.
    row_numbers: Indices  # Each row that is not removed has its own.
    exclusions: tuple[Exclusion, ...] = ()  # Rows of the source that are not here.
    keeps_gaps: bool = False
    ids: tuple[str, ...] = ()  # Empty if each is the `row_id` of its number.
    choices: bytes = b""  # How its spreadsheet was read. Only the service looks into it.
    # The rest is set once the rows have been changed.
    removed: tuple[int, ...] = ()  # Places that hold no row of the table.
    last_number: int = 0  # The highest that any row has had.
    edition: int = 0  # Random, so that it differs from a cached one even after a restore.

    def all_ids(self) -> Sequence[str]:
        return self.ids or list(map(row_id, self.row_numbers.tolist()))

    def places(self) -> Indices:
        """Of the table's rows, by number."""
        places = np.delete(np.arange(len(self.values)), self.removed)
        return places[self.row_numbers[places].argsort(kind="stable")]

    def build(self) -> Problem:
        return Table(self)


class Table(Problem):
    def __init__(self, spec: TableSpec) -> None:
        self.spec, places = spec, spec.places()
        values, numbers, objectives = spec.values[places], spec.row_numbers[places], spec.objectives
        gaps = np.isnan(values)
        is_skipped = gaps.all(axis=1) if spec.keeps_gaps else gaps.any(axis=1)
        if spec.keeps_gaps:
            objectives = tuple(map(_with_gap_value, objectives, values.T))
        if is_skipped.all():
            raise invalid("rows", "needs at least one row with a value for every objective")
        self._options = places[~is_skipped]
        captions = tuple(spec.packed_captions[place] for place in places[is_skipped].tolist())
        lacking = for_missing_values(objectives, gaps[is_skipped], numbers[is_skipped], captions)
        self.schema = ProblemSchema(
            (),
            objectives,
            skipped_rows=tuple(numbers[is_skipped].tolist()),
            exclusions=spec.exclusions + lacking,
            edition=spec.edition,
        )

    def fixed_designs(self) -> Floats:
        return self._options.astype(np.float64)[:, None]

    def evaluate(self, designs: Floats) -> tuple[Floats, Floats]:
        return self.spec.values[_rows(designs)], np.empty((len(designs), 0))

    def changed_since(self, designs: Floats, raw_objectives: Floats) -> Mask:
        is_same = are_alike(self.spec.values[_rows(designs)], raw_objectives).all(axis=1)
        return np.isin(_rows(designs), self.spec.removed) | ~is_same

    def ids(self, designs: Floats) -> list[str]:
        if self.spec.ids:
            return list(map(self.spec.ids.__getitem__, _rows(designs).tolist()))
        return list(map(row_id, self.spec.row_numbers[_rows(designs)].tolist()))

    def packed_captions(self, designs: Floats) -> PackedCaptions:
        return tuple(map(self.spec.packed_captions.__getitem__, _rows(designs).tolist()))


def _with_gap_value(objective: Objective, column: Floats) -> Objective:
    if not len(known := column[~np.isnan(column)]):
        raise invalid("rows", f"needs at least one row with a value for {quoted(objective.name)}")
    # Not the worst grade present: if all the known ones are "yes", a gap would count as that.
    worst = 0.0 if objective.grades else known[criterion_of(objective).costs(known).argmax()]
    return replace(objective, gap_value=float(worst))


def _rows(designs: Floats) -> Indices:
    return designs[:, 0].astype(np.intp)

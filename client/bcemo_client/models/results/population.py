"""Solutions in their order, and any solutions as a table."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, SupportsIndex, overload

from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_client.notebooks.tables import MOST_ROWS, Table, Tabular
from bcemo_formats.exports.columns import Cells, SolutionValues, solution_cells, with_headings


class Population(list[Solution], Tabular):
    """A list of solutions, best first. A slice of it is one too."""

    def __init__(self, solutions: Iterable[Solution], run: RunInfo) -> None:
        super().__init__(solutions)
        self._run, self._ranking = run, tuple(self)  # Ranks outlast slicing and sorting.

    @overload
    def __getitem__(self, place: SupportsIndex) -> Solution: ...
    @overload
    def __getitem__(self, place: slice) -> "Population": ...
    def __getitem__(self, place: Any) -> Any:
        if not isinstance(place, slice):
            return super().__getitem__(place)
        part = Population(super().__getitem__(place), self._run)
        part._ranking = self._ranking
        return part

    def _table(self, is_shown: bool) -> Table:
        listed = self[:MOST_ROWS] if is_shown else self
        ranks = {solution.id: rank for rank, solution in enumerate(self._ranking, 1)}
        leading: Cells = {
            ("", "rank"): [ranks.get(solution.id) for solution in listed],
            ("", "score"): [solution.score for solution in listed],
        }
        if not (is_shown and all(solution.feasible for solution in listed)):
            leading["", "feasible"] = [solution.feasible for solution in listed]
        if not is_shown:
            leading["", "front"] = [solution.front for solution in listed]
        return replace(solutions_table(listed, self._run, leading, is_shown), row_count=len(self))


def solutions_table(
    solutions: Sequence[Solution], run: RunInfo, leading: Cells, is_shown: bool
) -> Table:
    """The `leading` columns, and then those of an export."""
    run = run if is_shown else run.without_units()
    columns = with_headings(leading | solution_cells(SolutionValues.of(solutions, run), run))
    grades = {objective.name: objective.grades for objective in run.objectives}
    return Table(columns, grades={n: g for n, g in grades.items() if ("", n) not in leading})

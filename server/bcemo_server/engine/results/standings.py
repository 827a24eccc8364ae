"""A population in the order in which the person sees it."""

import functools
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec import Struct, field
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices, Mask, column_bounds, unit_scaled
from bcemo_server.engine.people.statements import Statements
from bcemo_server.engine.population import archive
from bcemo_server.engine.results.overruling import Overruling
from bcemo_server.engine.results.screening import Screen
from bcemo_server.engine.state import RunState, once_per_state
from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.problems.captions import PackedCaptions
from bcemo_server.problems.problem import Problem
from bcemo_server.search.duplicates import canonical_order
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import best_first

FIRST_PAGE = 1000
_FIRST_PAGE_BYTES = 1_000_000
_GROWTH = 1.5  # Each further block of fronts makes the solutions valued this many times as many.
# Each front lowers a value by this share for the sake of the order. That outweighs rounding in
# single precision, which could put a solution above one that dominates it.
_ROUNDING = 1e-6
_SAMPLE = 2000  # The worst of this many solutions scores 0, and their values set the floors.
_FEWEST_SCREENED = 6000  # Fewer solutions are valued sooner than they are screened.
_SCREEN_MARGIN = 100 * _ROUNDING  # So that rounding never screens out a solution above the floor.
# About this many solutions lie above each floor. The first has a margin over the first page.
_BLOCK_SIZES = 1400, 3000, 12_000


class Page(Struct, frozen=True):
    """Solutions of a population, feasible ones first, with all that it takes to show them."""

    solutions: Solutions
    packed_captions: PackedCaptions = field(name="notes")  # Stored under its old name.
    fronts: Indices
    values: Floats | None  # Once there is a value model.
    feasible_count: int
    population_size: int
    scores: Floats | None = None  # With `values`: from 0 to 100.

    def is_current(self) -> bool:
        """A page that was stored without scores was also ranked by another rule."""
        return self.values is None or self.scores is not None

    def __len__(self) -> int:
        return len(self.fronts)

    def part(self, start: int, end: int) -> "Page":
        rows = np.arange(start, min(end, len(self)))
        return Page(
            self.solutions.take(rows),
            self.packed_captions[start:end],
            self.fronts[rows],
            None if self.values is None else self.values[rows],
            int(np.count_nonzero(rows < self.feasible_count)),
            self.population_size,
            None if self.scores is None else self.scores[rows],
        )


class Standings:
    """Feasible solutions go by value, or first by front if the model may not respect dominance.

    They are valued a block at a time, and only as far as a page needs. A block is some whole fronts
    or, by value, all that may be worth more than a floor.
    """

    def __init__(
        self,
        population: Population,
        model: ValueModel | None,
        overruling: Overruling | None = None,
        archived: Floats | None = None,
        bounds_of: Callable[[Floats], Floats] = column_bounds,
    ) -> None:
        """`archived` are the costs of further feasible solutions, which count for the scores."""
        self._population, self._model, self._archived = population, model, archived
        self._bounds_of = bounds_of  # A front's range, for the order before there is a model.
        self._overruling = overruling or Overruling(population, Statements(), False)
        self._is_by_value = bool(model and model.respects_dominance)
        self._values = np.full(len(population), np.nan)  # By row of the population.
        self._shown_values = self._values.copy()
        self._valued_count = 0  # Of the leading rows.
        self._order = self._learned_order = np.empty(0, np.intp)  # As far as they are known.
        self._value(self._overruling.movable_rows())

    @staticmethod
    @once_per_state
    def of(state: RunState) -> "Standings":
        if state.value_model is None:
            bounds_of = partial(archive.bounds_of, replace(state))  # A copy avoids a cycle.
            return Standings(state.population, None, bounds_of=bounds_of)
        overruling = Overruling(state.population, state.statements, state.settings.searches())
        archived = state.archive.objectives[state.feasibility.met_by(state.archive)]
        return Standings(state.population, state.value_model, overruling, archived)

    def rows(self, start: int, end: int) -> Indices:
        """The rows of the population that hold these places, counted from the best."""
        # Those that an aspiration has moved up have no value until one that they passed is known.
        least = max(end, len(self._overruling.wished) + 1)
        while len(self._order) < min(least, len(self._population)):
            self._rank_further()
        return self._order[start:end]

    def leader(self) -> Solutions:
        return self._population.solutions.take(self.rows(0, 1))

    def learned_leader_row(self) -> int:
        """The row that the learner would put first, were there no statements to overrule it."""
        self.rows(0, 1)
        return int(self._learned_order[0])

    def is_overruled(self) -> bool:
        """Whether a statement has displaced the solution that the learner would put first."""
        return bool(self.rows(0, 1)[0] != self.learned_leader_row())

    def is_led_by_wish(self) -> bool:
        wished = self._overruling.wished
        return self.is_overruled() and len(wished) > 0 and self._learned_order[0] not in wished

    def page(self, rows: Indices, problem: Problem) -> Page:
        """Of `rows` that `rows()` has not reached, none shows a value raised by a statement."""
        population = self._population
        self.rows(0, 1)
        self._value(rows)
        shown = self._shown_values[rows]
        values = np.where(np.isnan(shown), self._values[rows], shown)
        solutions = population.solutions.take(rows)
        return Page(
            solutions,
            problem.packed_captions(solutions.variables),
            population.fronts[rows],
            values if self._model else None,
            int(np.count_nonzero(rows < population.feasible_count)),
            len(population),
            self._scores(values) if self._model else None,
        )

    def first_page(self, problem: Problem) -> Page:
        """What most readers want, cut short if its solutions are bulky."""
        row_bytes = 8 * self._population.solutions.width()
        page = self.page(self.rows(0, min(FIRST_PAGE, _FIRST_PAGE_BYTES // row_bytes)), problem)
        sizes = np.fromiter(map(len, page.packed_captions), np.intp).cumsum()
        count = int(sizes.searchsorted(_FIRST_PAGE_BYTES))
        return page if count == len(sizes) else page.part(0, count)

    def score_span(self) -> float | None:
        """The value between a score of 0 and one of 100, or None if all solutions score alike."""
        best, worst = self._shown_values[self.rows(0, 1)], self._lowest_value
        if worst == np.inf or best.item() - worst <= _ROUNDING * (1 + abs(worst)):
            return None
        return float(best.item() - worst)

    def _rank_further(self) -> None:
        order = self._down_to(self._floors.pop()) if self._floors else self._further_fronts()
        self._learned_order = order
        self._order = rows = self._overruling.applied(order, self._in_order)
        self._shown_values[rows] = self._values[rows]
        if self._is_by_value:  # One that was moved up takes the value of the one that it passed.
            rows = rows[rows < self._population.feasible_count][::-1]
            self._shown_values[rows] = np.maximum.accumulate(self._values[rows])

    def _down_to(self, floor: float) -> Indices:
        """The start of the order by value."""
        rows = self._screen.rows_that_may_reach(floor - _SCREEN_MARGIN * (1 + abs(floor)))
        self._value(rows)
        return self._in_order(rows[self._sort_keys(rows) >= floor])

    def _further_fronts(self) -> Indices:
        fronts, start = self._population.fronts, self._valued_count
        least = min(max(int(_GROWTH * start), FIRST_PAGE), len(fronts)) if start else 1
        least = max(least, self._is_by_value * self._population.feasible_count)
        end = self._valued_count = int(fronts.searchsorted(fronts[least - 1], side="right"))
        self._value(np.arange(start, end))
        return self._in_order(np.arange(end))

    def _value(self, rows: Indices) -> None:
        rows = self._canonical(rows[np.isnan(self._values[rows])])
        if len(rows):
            costs, model = self._population.solutions.objectives[rows], self._model
            is_leading = self._population.fronts[rows] == 0
            self._values[rows] = (
                model.values(costs) if model else _balance(costs, is_leading, self._bounds_of)
            )

    def _in_order(self, rows: Indices) -> Indices:
        rows = self._canonical(rows)
        fronts = self._population.fronts[rows]
        if self._is_by_value:
            fronts = np.where(rows < self._population.feasible_count, 0, fronts)
        return rows[best_first(fronts, self._sort_keys(rows))]

    def _sort_keys(self, rows: Indices) -> Floats:
        values, fronts = self._values[rows], self._population.fronts[rows]
        return values - _ROUNDING * fronts * (1 + np.abs(values)) if self._is_by_value else values

    def _canonical(self, rows: Indices) -> Indices:
        # Near-equal solutions tie or differ by rounding. A fixed order keeps the result the same
        # however the search has ordered them.
        return rows[canonical_order(self._population.solutions.objectives[rows])]

    def _scores(self, values: Floats) -> Floats:
        if (span := self.score_span()) is None:
            return np.full(len(values), 100.0)
        shares = (values - self._lowest_value) / span
        return np.asarray((100 * shares.clip(0, 1)).round(3))

    @functools.cached_property
    def _lowest_value(self) -> float:
        if not (self._population.feasible_count and self._model):
            return np.inf
        lowest, archived = self._values[self._sample].min(), self._archived
        if archived is not None and len(archived):
            lowest = min(lowest, self._model.values(archived[canonical_order(archived)]).min())
        return float(lowest)

    @functools.cached_property
    def _sample(self) -> Indices:
        """Valued rows from all over the feasible ones, with the worst on each objective."""
        count = self._population.feasible_count
        spaced = np.linspace(0, count - 1, min(count, _SAMPLE)).round().astype(np.intp)
        rows = np.union1d(spaced, self._population.solutions.objectives[:count].argmax(axis=0))
        self._value(rows)
        return rows

    @functools.cached_property
    def _floors(self) -> list[float]:
        """The values down to which blocks are still to be ranked, the next one last."""
        count = self._population.feasible_count
        if not self._is_by_value or count < _FEWEST_SCREENED:
            return []
        shares = [size / count for size in _BLOCK_SIZES if size < count / 2]
        keys = self._sort_keys(self._sample)
        return sorted(np.quantile(keys, 1 - np.array(shares), method="lower").tolist())

    @functools.cached_property
    def _screen(self) -> Screen:
        assert self._model is not None  # Only a model gives floors.
        costs = self._population.solutions.objectives[: self._population.feasible_count]
        return Screen(costs, costs[self._canonical(self._sample)], self._model)


def _balance(objectives: Floats, leading: Mask, bounds_of: Callable[[Floats], Floats]) -> Floats:
    """Nearness to the ideal point of the best front. Crowding would recommend an extreme."""
    scores: Floats = -np.square(unit_scaled(objectives)).sum(axis=1)
    if leading.any():
        front = objectives[leading]
        scores[leading] = -np.square(unit_scaled(front.clip(*bounds_of(front)))).sum(axis=1)
    return scores

"""A population in the order in which the person sees it."""

import functools
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec import Struct, field

from bcemo_server.arrays import Floats, Indices, Mask, column_bounds, unit_scaled
from bcemo_server.engine.people.statements import Statements
from bcemo_server.engine.population import archive
from bcemo_server.engine.results.overruling import Overruling
from bcemo_server.engine.state import RunState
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
_SCORE_SAMPLE = 2000  # The worst of this many solutions scores 0.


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

    Fronts are valued a block at a time, and only as far as a page needs: no solution is worth more
    than the best of the front before its own.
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

    @classmethod
    def of(cls, state: RunState) -> "Standings":
        if state.value_model is None:
            return cls(state.population, None, bounds_of=partial(archive.bounds_of, state))
        overruling = Overruling(state.population, state.statements, state.settings.searches())
        archived = state.archive.objectives[state.feasibility.met_by(state.archive)]
        return cls(state.population, state.value_model, overruling, archived)

    def rows(self, start: int, end: int) -> Indices:
        """The rows of the population that hold these places, counted from the best."""
        # Those that an aspiration has moved up have no value until one that they passed is known.
        least = max(end, len(self._overruling.wished) + 1)
        while len(self._order) < min(least, len(self._population)):
            self._rank_further()
        return self._order[start:end]

    def is_overruled(self) -> bool:
        """Whether a statement has displaced the solution that the learner would put first."""
        return bool(self.rows(0, 1)[0] != self._learned_order[0])

    def is_led_by_wish(self) -> bool:
        wished = self._overruling.wished
        return self.is_overruled() and len(wished) > 0 and self._learned_order[0] not in wished

    def page(self, rows: Indices, problem: Problem) -> Page:
        """For `rows` that `rows()` has reached, or that are of the first front."""
        population = self._population
        self.rows(0, 1)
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

    def _rank_further(self) -> None:
        fronts, start = self._population.fronts, self._valued_count
        least = min(max(int(_GROWTH * start), FIRST_PAGE), len(fronts)) if start else 1
        end = self._valued_count = int(fronts.searchsorted(fronts[least - 1], side="right"))
        self._value(np.arange(start, end))
        order = self._in_order(np.arange(end))
        if self._is_by_value and end < self._population.feasible_count:
            order = order[: 1 + (fronts[order] == fronts[end - 1]).argmax()]
        known, self._learned_order = len(self._order), order
        self._order = self._overruling.applied(order, self._in_order)
        new = self._order[known:]
        self._shown_values[new] = self._values[new]
        if self._is_by_value:  # One that was moved up takes the value of the one that it passed.
            new = new[new < self._population.feasible_count][::-1]
            self._shown_values[new] = np.maximum.accumulate(self._values[new])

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
        fronts, values = self._population.fronts[rows], self._values[rows]
        if self._is_by_value:
            values = values - _ROUNDING * fronts * (1 + np.abs(values))
            fronts = np.where(rows < self._population.feasible_count, 0, fronts)
        return rows[best_first(fronts, values)]

    def _canonical(self, rows: Indices) -> Indices:
        # Near-equal solutions tie or differ by rounding. A fixed order keeps the result the same
        # however the search has ordered them.
        return rows[canonical_order(self._population.solutions.objectives[rows])]

    def _scores(self, values: Floats) -> Floats:
        best, worst = self._shown_values[self.rows(0, 1)], self._lowest_value
        if worst == np.inf or best.item() - worst <= _ROUNDING * (1 + abs(worst)):
            return np.full(len(values), 100.0)
        shares = (values - worst) / (best - worst)
        return np.asarray((100 * shares.clip(0, 1)).round(3))

    @functools.cached_property
    def _lowest_value(self) -> float:
        count, model = self._population.feasible_count, self._model
        if not (count and model):
            return np.inf
        costs = self._population.solutions.objectives[:count]
        spaced = np.linspace(0, count - 1, min(count, _SCORE_SAMPLE)).round().astype(np.intp)
        costs = costs[np.union1d(spaced, costs.argmax(axis=0))]
        costs = costs if self._archived is None else np.concatenate((costs, self._archived))
        return float(model.values(costs[canonical_order(costs)]).min())


def _balance(objectives: Floats, leading: Mask, bounds_of: Callable[[Floats], Floats]) -> Floats:
    """Nearness to the ideal point of the best front. Crowding would recommend an extreme."""
    scores: Floats = -np.square(unit_scaled(objectives)).sum(axis=1)
    if leading.any():
        front = objectives[leading]
        scores[leading] = -np.square(unit_scaled(front.clip(*bounds_of(front)))).sum(axis=1)
    return scores

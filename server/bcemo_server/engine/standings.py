"""A population in the order in which the person sees it."""

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask, unit_scaled
from bcemo_server.preferences.learner import Learner
from bcemo_server.search.population import Population
from bcemo_server.search.selection import best_first

_HEAD = 1000


class Standings:
    """Most readers want the first page, so the fronts behind it are valued only on demand."""

    def __init__(self, population: Population, learner: Learner) -> None:
        self.population = population
        self._learner = learner
        self._order = np.empty(0, np.intp)
        # By row of the population, for the rows that `rows` has given.
        self.values = np.empty(len(population)) if learner.taught else None

    def rows(self, start: int, end: int) -> Indices:
        """The rows of the population that hold these places, counted from the best."""
        fronts = self.population.fronts
        while (known := len(self._order)) < min(end, len(fronts)):
            last_front = fronts[-1] if known else fronts[:_HEAD][-1]
            self._rank(slice(known, fronts.searchsorted(last_front, side="right")))
        return self._order[start:end]

    def _rank(self, part: slice) -> None:
        fronts, objectives = (
            self.population.fronts[part],
            self.population.solutions.objectives[part],
        )
        if self.values is None:
            scores = _balance(objectives, fronts == 0)
        else:
            scores = self.values[part] = self._learner.values(objectives)
        self._order = np.concatenate((self._order, part.start + best_first(fronts, scores)))


def _balance(objectives: Floats, leading: Mask) -> Floats:
    """Nearness to the ideal point of the best front. Crowding would recommend an extreme."""
    scores: Floats = -np.square(unit_scaled(objectives)).sum(axis=1)
    if leading.any():
        scores[leading] = -np.square(unit_scaled(objectives[leading])).sum(axis=1)
    return scores

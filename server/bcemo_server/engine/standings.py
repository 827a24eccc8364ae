"""A population in the order in which the person sees it."""

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Indices, unit_scaled
from bcemo_server.preferences.learner import Learner
from bcemo_server.search.population import Population
from bcemo_server.search.selection import best_first


class Standings(Struct, frozen=True):
    """A population as the person sees it."""

    population: Population
    order: Indices  # Rows of the population, best first.
    values: Floats | None  # By row of the population.


def standings(population: Population, learner: Learner) -> Standings:
    objectives = population.solutions.objectives
    values = learner.values(objectives) if learner.taught else None
    scores = _balance(population) if values is None else values
    return Standings(population, best_first(population.fronts, scores), values)


def _balance(population: Population) -> Floats:
    """Nearness to the ideal point of the best front. Crowding would recommend an extreme."""
    scores = np.zeros(len(population))
    if len(population):
        leading = population.fronts == 0
        objectives = population.solutions.objectives
        scores[~leading] = -np.square(unit_scaled(objectives)[~leading]).sum(axis=1)
        scores[leading] = -np.square(unit_scaled(objectives[leading])).sum(axis=1)
    return scores

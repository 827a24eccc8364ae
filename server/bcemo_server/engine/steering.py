"""How a learner orders a population, for the search and for the person."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices, farthest_first, unit_scaled
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.learner import Learner
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import Scorer, best_first, crowding, select

ARCHIVE_SIZE = 200


class Standings(Struct, frozen=True):
    """A population as the person sees it."""

    population: Population
    order: Indices  # Rows of the population, best first.
    values: Floats | None  # By row of the population.


def scorer(learner: Learner) -> Scorer:
    """What orders a front in the search: plain NSGA-II until the learner knows something."""
    return learner.selection_scores if learner.taught else crowding


def candidates(state: RunState) -> tuple[RunState, Solutions]:
    """The state with its archive brought up to date, and the solutions that a query may show."""
    if not state.settings.generations_per_query:  # Then nothing is lost between queries.
        return state, state.population.best_front()
    pool = state.population.solutions.union(state.archive)
    front = select(pool, len(pool), state.feasibility, crowding).best_front()
    archive = front.take(farthest_first(front.objectives, ARCHIVE_SIZE))
    return replace(state, archive=archive), front


def steered(state: RunState) -> RunState:
    """The state with its population chosen anew, archive included, by the present learner."""
    settings = state.settings
    if not (settings.generations_per_query or settings.final_generations):
        return state  # No search will follow, and a large table is not sorted twice.
    pool = state.population.solutions.union(state.archive)
    population = select(pool, settings.population_size, state.feasibility, scorer(state.learner))
    return replace(state, population=population)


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

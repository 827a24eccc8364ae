"""The solutions that a person has spoken for, which no search may drop."""

import numpy as np

from bcemo_server.engine.state import RunState
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import Scorer, select

_MOST_KEPT = 0.25  # Of the population, so that the search keeps room to work.


def with_spoken_for(
    state: RunState, population: Population, score: Scorer, *sources: Solutions
) -> Population:
    """`population`, with any of those that it lacks in place of its last solutions.

    They are the ones deliberately preferred, and that of `sources` which best meets an aspiration.
    """
    said = state.statements
    if not ((said.wish or said.precedence) and state.settings.searches()):
        return population
    size, present = state.settings.population_size, population.solutions
    kept = _spoken_for(state, sources).head(max(int(size * _MOST_KEPT), 1))
    if not len(missing := kept.other_than(present)):
        return population
    others = present.other_than(kept).head(size - len(kept))
    pool = present.other_than(present.other_than(kept.union(others))).joined(missing)
    return select(pool, size, state.feasibility, score)


def _spoken_for(state: RunState, sources: tuple[Solutions, ...]) -> Solutions:
    said, kept = state.statements, state.archive.head(0)
    if wish := said.wish:
        for source in sources:
            kept = kept.joined(state.feasibility.feasible(source))
        is_met = wish.aspiration.is_met_by(kept.objectives)
        kept = kept.take(np.lexsort((wish.shortfalls(kept.objectives), ~is_met))[:1])
    if precedence := said.precedence:
        winners = np.flatnonzero(precedence.beats.any(axis=1))
        # Those that nothing beats come first, since they decide the recommendation.
        winners = winners[precedence.beats[:, winners].any(axis=0).argsort(kind="stable")]
        kept = kept.union(state.feasibility.feasible(precedence.named.take(winners)))
    return kept

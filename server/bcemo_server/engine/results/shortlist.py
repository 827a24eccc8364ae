"""The best few solutions, for a person who wants more than one."""

import numpy as np

from bcemo_server.arrays import Floats, farthest_first, row_keys
from bcemo_server.engine.population import archive
from bcemo_server.engine.results.twins import without_twins
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.search.population import Solutions
from bcemo_server.search.selection import crowding, select

# Of many eligible solutions, the candidates are:
_HIGHEST_VALUED = 120
_PLAUSIBLE = 130  # Those that some likely taste puts high, however low the others put them.
_SPREAD = 50
_CANDIDATES = _HIGHEST_VALUED + _PLAUSIBLE + _SPREAD
# Queries go on until this share of the shortlist is expected to be right. It leaves a margin over
# the 85% that must be right in benchmarks/shortlists.py.
_SURE_SHARE = 0.9
_NEGLIGIBLE = 1e-3  # Of the value's range. A solution this near the last place is as good as it.


def eligible(state: RunState) -> Solutions:
    """The solutions that some taste could shortlist. One on front n is beaten by at least n."""
    size, population = state.settings.shortlist_size, state.population
    if size == 1:
        return archive.best_front(state).distinct()
    if len(state.archive):
        pool = archive.pool(state)
        population = select(pool, len(pool), state.feasibility, crowding)
    count = min(int(population.fronts.searchsorted(size)), population.feasible_count)
    return population.solutions.head(count).distinct()


def candidates(state: RunState, solutions: Solutions) -> Solutions:
    """Those of the eligible `solutions` that are worth asking about."""
    costs, model = solutions.objectives, state.value_model
    if state.settings.shortlist_size == 1 or len(costs) <= _CANDIDATES:
        return solutions
    if model is None:
        return solutions.spread(_CANDIDATES)
    highest = (-model.final_scores(costs)).argsort(kind="stable")[:_HIGHEST_VALUED]
    plausible = (-model.training_scores(costs)).argsort(kind="stable")
    plausible = plausible[~np.isin(plausible, highest)][:_PLAUSIBLE]
    rows = highest, plausible, farthest_first(costs, _SPREAD)
    return solutions.take(np.unique(np.concatenate(rows)))


def chances(state: RunState, model: ValueModel, listed: Floats | None = None) -> Floats:
    """That each of `listed`, by default the best by value, is among the person's best."""
    size, costs = state.settings.shortlist_size, candidates(state, eligible(state)).objectives
    costs = costs[(-model.values(costs)).argsort(kind="stable")]
    if listed is None:
        listed = costs[without_twins(state, costs, len(costs))[:size]]
    keys = set(row_keys(listed))
    others = costs[np.array([key not in keys for key in row_keys(costs)], np.bool_)]
    kept = without_twins(state, np.concatenate((listed, others)), len(listed) + len(others))
    others = others[kept[kept >= len(listed)] - len(listed)]
    draws = model.value_draws(np.concatenate((listed, others)))
    last = np.sort(draws, axis=0)[-min(size, len(draws))]
    is_in = draws[: len(listed)] >= last - _NEGLIGIBLE * np.ptp(draws, axis=0)
    return np.asarray(is_in.mean(axis=1))


def is_sure(state: RunState, model: ValueModel) -> bool:
    return state.settings.shortlist_size == 1 or chances(state, model).mean() >= _SURE_SHARE

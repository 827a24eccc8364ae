"""Which solutions to ask about next."""

import itertools

import numpy as np

from bcemo_server.arrays import Floats, Indices, row_keys
from bcemo_server.engine.people.log import in_force
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.population import archive, predicted
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.results import shortlist
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.answers import Skip
from bcemo_server.search.population import Solutions

_SMALL_FRONT = 30  # On a larger one, the pairs that a learner leaves are too alike to judge.


def next_query(state: RunState) -> tuple[Solutions, Floats] | None:
    """The solutions to show and the bounds of their front, or None if there is nothing to ask."""
    person, settings = state.sole_participant, state.settings
    asked = predicted.for_asking(state)
    eligible = shortlist.eligible(asked)
    if len(eligible) < 2:
        return None
    front = shortlist.candidates(asked, eligible)
    rng = generator(settings.seed, Use.ASKING, state.progress.revision)
    shown = person.learner.choose_query(
        front.objectives, person.history(), settings.query_size, rng, settings.shortlist_size
    )
    if len(shown) < 2 and person.counts.wants_more() and len(front) <= _SMALL_FRONT:
        shown = _unjudged_pair(front.objectives, person)
    if len(shown) < 2:
        return None
    bounds = (
        front_bounds(state, front.objectives)
        if state.history
        else archive.bounds_of(state, eligible.objectives)
    )
    # Shuffled, because people favour what is listed first.
    return front.take(rng.permutation(shown)), bounds


def is_current(state: RunState, solutions: Solutions) -> bool:
    """Whether they can still be shown as they are. A table's rows may have changed."""
    return state.settings.searches() or archive.pool(state).holds(solutions)


def front_bounds(state: RunState, otherwise: Floats) -> Floats:
    """The range against which the person judges, or that of `otherwise` if there is no solution."""
    state = predicted.with_forecast(state)
    choosable = shortlist.eligible(state)
    costs = (choosable if len(choosable) > 1 else archive.choosable(state)).objectives
    return archive.bounds_of(state, costs if len(costs) else otherwise)


def _unjudged_pair(costs: Floats, person: Participant) -> Indices:
    """Two rows that trade off and have not been compared, such as two losers of one query."""
    judged = set()
    for preference in in_force(person.log):
        shown = row_keys(preference.solutions.objectives)
        if isinstance(preference.answer, Skip):
            judged |= set(map(frozenset, itertools.combinations(shown, 2)))
        judged |= {frozenset((shown[p.better], shown[p.worse])) for p in preference.pairs()}
    model, keys = person.learner.value_model, row_keys(costs)
    order = (-model.values(costs)).argsort(kind="stable") if model else np.arange(len(costs))
    for one, other in itertools.combinations(order.tolist(), 2):
        trades_off = (costs[one] < costs[other]).any() and (costs[one] > costs[other]).any()
        if trades_off and frozenset((keys[one], keys[other])) not in judged:
            return np.array([one, other])
    return order[:0]

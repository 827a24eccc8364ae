import itertools

import numpy as np
import pytest

from bcemo_server.engine import answering, schedule
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.results.summary import summarise
from bcemo_server.engine.settings import Limit
from bcemo_server.engine.state import FinishReason, LearningStatus
from bcemo_server.preferences.answers import Aspiration, Best, Ranking
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.problems.schema import Objective
from bcemo_server.problems.tables.table import TableSpec
from tests.engine.driving import Run


def reached(start, pairs):
    found = [start]
    for row in found:
        found += {worse for better, worse in pairs if better == row} - set(found)
    return found


def standing(pairs):
    """The slow way: from the latest back, each that closes no circle."""
    kept = []
    for place in reversed(range(len(pairs))):
        trial = [*kept, pairs[place]]
        if not any(better in reached(worse, trial) for better, worse in pairs[place:]):
            kept = trial
    return kept


@pytest.mark.parametrize("seed", range(3))
def test_any_sequence_of_statements_is_obeyed_as_far_as_it_stands(seed):
    rng = np.random.default_rng(seed)
    objectives = tuple(Objective(name, False) for name in "abc")
    values = rng.integers(0, 5, (8, 3)).astype(float)
    run, said = Run(TableSpec(objectives, values, (), np.arange(1, 9)).build()), []
    solutions = run.state.population.solutions
    for _ in range(12):
        said.append(tuple(rng.choice(8, 2, replace=False).tolist()))
        named = solutions.take(np.array(said[-1]))
        run.state = answering.volunteer(run.state, run.person, named, Ranking(((0,), (1,))))
        order = Standings.of(run.state).rows(0, 8).tolist()
        assert sorted(order) == list(range(8))
        assert order.index(said[-1][0]) < order.index(said[-1][1])
        assert all(order.index(better) < order.index(worse) for better, worse in standing(said))
    for wish in solutions.objectives[:4]:
        aspiration = Aspiration(tuple(wish), tuple(wish))
        run.state = answering.volunteer(run.state, run.person, solutions.head(0), aspiration)
        meets = (solutions.objectives[Standings.of(run.state).rows(0, 8)] <= wish).all(axis=1)
        assert all(earlier >= later for earlier, later in itertools.pairwise(meets))


def settled_within_a_limit(**settings):
    """In its final search, with the limit lifted, so that most of the front is unjudged."""
    run = Run(max_queries=25, learner=BayesianSettings(), **settings)
    run.search().update(limits=(Limit(0, None, 0.3),))
    while run.place()[1] != "final_search":
        run.answer(Best(int(run.search().person.query.solutions.objectives[:, 0].argmax())))
    assert run.state.progress.why_asking_ended is FinishReason.LEARNER_SETTLED
    return run.update(limits=())


def test_final_search_that_unsettles_the_learner_is_followed_by_a_query():
    run = settled_within_a_limit(adaptive_effort=True)
    assert summarise(run.state).learning.status is not LearningStatus.SETTLED
    assert run.search().place()[0] == "asking"


def test_person_who_has_stopped_the_queries_gets_no_more_after_the_final_search():
    run = settled_within_a_limit(adaptive_effort=True)
    run.state = schedule.stop_asking(run.state)
    assert run.search().place()[0] == "finished"


def test_fixed_schedule_ends_but_does_not_claim_to_be_settled():
    run = settled_within_a_limit().search()
    assert summarise(run.state).finish_reason is FinishReason.NO_LONGER_SETTLED

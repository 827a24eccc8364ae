"""Our learners, driven through the engine, where one conversation can branch into several ends.

The engine is deterministic, so a server gives the same runs.
"""

import functools
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from bcemo_server.engine import answering, schedule
from bcemo_server.engine.generations import local, starting
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.answers import Best
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.svm_rank import SvmRankSettings
from bcemo_server.problems.problem import Problem
from bcemo_server.service.messages.problems.specs import read_problem
from benchmarks.learning.cases import ANSWER_COUNTS, GENERATIONS, POPULATION, Case, Person
from benchmarks.learning.problems import subject

LEARNERS = {
    "bayesian": BayesianSettings(0),
    "former": BayesianSettings(0),  # Measured with an earlier checkout's server on the path.
    "svm_rank": SvmRankSettings(target_accuracy=0),
}
INITIAL_GENERATIONS, GENERATIONS_PER_QUERY = 100, 3


class Trial:
    def __init__(self, case: Case, data: Path, settings: Settings) -> None:
        problem = _problem(case.problem, data)
        self._person = Person(case, data)
        self._search = functools.cache(lambda: local.LocalSearch(problem, settings))
        self.state = self.searched(starting.start(problem, settings))

    def searched(self, state: RunState) -> RunState:
        while state.may_search:
            state = self._search().next_generation(state)
        return state

    def answered(self) -> RunState:
        state, participant = self.state, self.state.sole_participant
        if participant.query is None:
            return state
        best = Best(self._person.choose(participant.query.solutions.objectives))
        return answering.answer_query(state, participant, participant.query, best)

    def regret(self, state: RunState) -> float:
        leader = Standings(state.population, state.value_model).rows(0, 1)
        return self._person.regret(state.population.solutions.objectives[leader[0]])


def regrets(learner: str, case: Case, data: Path) -> Iterator[float]:
    """At each of the answer counts, with the rest of the generations spent on a final search."""
    settings = Settings(
        seed=case.number(),
        population_size=POPULATION,
        initial_generations=INITIAL_GENERATIONS,
        generations_per_query=GENERATIONS_PER_QUERY,
        final_generations=1,
        max_queries=ANSWER_COUNTS[-1] + 1,
        query_size=2,
        learner=LEARNERS[learner],
    )
    trial = Trial(case, data, settings)
    for count in range(1, ANSWER_COUNTS[-1] + 1):
        state = trial.answered()
        if count in case.answer_counts():
            left = GENERATIONS - state.progress.generation if state.progress.generation else 0
            ending = replace(state, settings=replace(state.settings, final_generations=left))
            yield trial.regret(trial.searched(schedule.stop_asking(ending)))
        if count < ANSWER_COUNTS[-1]:
            trial.state = trial.searched(state)


def whole_run(case: Case, data: Path, **changes: object) -> tuple[RunState, float]:
    """A run with default settings but for `changes`, and its regret."""
    trial = Trial(case, data, Settings(seed=case.number(), **changes))
    while trial.state.sole_participant.query:
        trial.state = trial.searched(trial.answered())
    return trial.state, trial.regret(trial.state)


@functools.cache
def _problem(name: str, data: Path) -> Problem:
    return read_problem(subject(name, data).problem.request.problem)[1]

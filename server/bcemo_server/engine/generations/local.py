"""One generation: propose designs, then absorb their results. External runs share `absorb`."""

from msgspec.structs import replace

from bcemo_server.engine.generations.convergence import checked
from bcemo_server.engine.population.keeping import with_spoken_for
from bcemo_server.engine.population.steering import scorer
from bcemo_server.engine.schedule import past_pauses
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import RunState
from bcemo_server.engine.strategies.evolution import Evolution
from bcemo_server.engine.strategies.refinement import Refinement
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.problem import Problem
from bcemo_server.search.population import Population, Solutions, evaluated
from bcemo_server.search.selection import survivors
from bcemo_server.solvers.model import model_of


def with_children(state: RunState, children: Solutions) -> Population:
    """The survivors of the population and its `children`."""
    if not len(children):
        return state.population
    size, score = state.settings.population_size, scorer(state)
    population = survivors(state.population, children, size, state.feasibility, score)
    return with_spoken_for(state, population, score, state.population.solutions, children)


def absorb(state: RunState, evaluated_count: int, children: Solutions) -> RunState:
    """The run one generation on. `children` are the evaluations that did not fail."""
    population, progress = with_children(state, children), state.progress
    progress = replace(
        progress,
        revision=progress.revision + 1,
        generation=progress.generation + 1,
        evaluation_count=progress.evaluation_count + evaluated_count,
        failure_count=progress.failure_count + evaluated_count - len(children),
    )
    return past_pauses(checked(replace(state, population=population, progress=progress)))


class LocalSearch:
    """Drives the generations of a problem that the server evaluates itself."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._strategy = Evolution(problem, settings)
        self._criteria = Criteria(problem.schema)
        self._refinement = Refinement(model) if (model := model_of(problem)) else None

    def next_generation(self, state: RunState) -> RunState:
        count = state.settings.population_size
        if self._refinement and self._refinement.is_due(state):
            before = state.progress.evaluation_count
            state = _with_found(*self._refinement.step(state))
            if state.settings.max_evaluations:  # A budget's schedule allows for one population.
                count = max(count - (state.progress.evaluation_count - before), 0)
        left = state.evaluations_left()
        designs = self._strategy.next_designs(state, count if left is None else min(count, left))
        if not len(designs):
            return absorb(state, 0, state.population.solutions.head(0))
        return absorb(state, len(designs), evaluated(self._problem, designs, self._criteria))


def _with_found(state: RunState, found: Solutions) -> RunState:
    if state.settings.searches_on():  # The population may soon drop these, exact though they are.
        state = replace(state, archive=state.archive.union(found))
    new = found.other_than(state.population.solutions)
    return replace(state, population=with_children(state, new))

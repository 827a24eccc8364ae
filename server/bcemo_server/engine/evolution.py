"""A run's generations, as ask and tell: propose designs, then absorb their results."""

import math

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.schedule import settle
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import Progress, RunState
from bcemo_server.engine.steering import scorer
from bcemo_server.problems.outline import Outline
from bcemo_server.problems.problem import Problem
from bcemo_server.search.duplicates import novel
from bcemo_server.search.feasibility import Bounds, Feasibility
from bcemo_server.search.population import Solutions
from bcemo_server.search.selection import crowding, select, survivors
from bcemo_server.search.space import Space
from bcemo_server.search.variation import Draws, Variation


def start(problem: Problem, settings: Settings) -> RunState:
    """A new run, with its first population evaluated."""
    designs = problem.fixed_designs()
    if designs is None:
        designs = Proposer(problem, settings).first_designs()
    else:
        settings = replace(
            settings,
            population_size=len(designs),
            initial_generations=0,
            generations_per_query=0,
            final_generations=0,
        )
    solutions = _solutions(designs, *problem.evaluate(designs), problem.outline.signs())
    feasibility = _feasibility(problem.outline, solutions.constraints)
    progress = Progress(
        pause_generation=settings.initial_generations,
        evaluation_count=len(designs),
        failure_count=len(designs) - len(solutions),
    )
    population = select(solutions, settings.population_size, feasibility, crowding)
    learner = settings.learner.start()
    return settle(RunState(settings, progress, population, solutions.head(0), feasibility, learner))


class Proposer:
    """Proposes the designs of a generation. It keeps only what it could compute again."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._settings = settings
        self._space = _space(problem.outline)
        self._variation = Variation(
            self._space, settings.population_size, constrained=bool(problem.outline.constraints)
        )
        self._block: tuple[int, Draws] | None = None

    def first_designs(self) -> Floats:
        return self._designs(np.empty((0, len(self._space.lower))), 0)

    def next_designs(self, state: RunState) -> Floats:
        """Distinct designs that the population lacks; there may be none."""
        return self._designs(state.population.solutions.variables, state.progress.generation + 1)

    def _designs(self, parents: Floats, generation: int) -> Floats:
        seed, size = self._settings.seed, self._settings.population_size
        if len(parents):
            block, turn = divmod(generation - 1, self._variation.block_length)
            if self._block is None or self._block[0] != block:
                self._block = block, self._variation.draw(generator(seed, Use.VARIATION, block))
            designs = self._variation.children(parents, self._block[1], turn)
        else:
            designs = self._space.sample(size, generator(seed, Use.SAMPLING, generation))
        designs = self._problem.repair(designs, lambda: generator(seed, Use.REPAIR, generation))
        rows = novel(designs, parents)
        return designs if rows is None else designs.take(rows, axis=0)


def absorb(state: RunState, evaluated_count: int, children: Solutions) -> RunState:
    """The run one generation on. `children` are the evaluations that did not fail."""
    population, progress = state.population, state.progress
    if len(children):
        size = state.settings.population_size
        population = survivors(population, children, size, state.feasibility, scorer(state))
    progress = replace(
        progress,
        revision=progress.revision + 1,
        generation=progress.generation + 1,
        evaluation_count=progress.evaluation_count + evaluated_count,
        failure_count=progress.failure_count + evaluated_count - len(children),
    )
    return settle(replace(state, population=population, progress=progress))


class LocalSearch:
    """Drives the generations of a problem that the server evaluates itself."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._proposer = Proposer(problem, settings)
        self._signs = problem.outline.signs()

    def next_generation(self, state: RunState) -> RunState:
        designs = self._proposer.next_designs(state)
        if not len(designs):
            return absorb(state, 0, state.population.solutions.head(0))
        children = _solutions(designs, *self._problem.evaluate(designs), self._signs)
        return absorb(state, len(designs), children)


def _solutions(
    designs: Floats, objectives: Floats, constraints: Floats, signs: Floats
) -> Solutions:
    return Solutions(designs, objectives * signs, constraints).finite()


def _space(outline: Outline) -> Space:
    variables = outline.variables
    return Space(
        lower=np.array([variable.lower for variable in variables], np.float64),
        upper=np.array([variable.upper for variable in variables], np.float64),
        whole=np.array([variable.kind != "real" for variable in variables]),
        unordered=np.array([variable.kind in ("binary", "categorical") for variable in variables]),
    )


def _feasibility(outline: Outline, sample: Floats) -> Feasibility:
    lower = [-math.inf if c.lower is None else c.lower for c in outline.constraints]
    upper = [math.inf if c.upper is None else c.upper for c in outline.constraints]
    discrete = any(variable.kind != "real" for variable in outline.variables)
    return Feasibility(Bounds.calibrated(np.array(lower), np.array(upper), sample, discrete))

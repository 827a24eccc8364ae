"""NSGA-II's sampling and variation, as a `Strategy`."""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import RunState
from bcemo_server.engine.strategies.strategy import StartingSolutions
from bcemo_server.problems.problem import Problem
from bcemo_server.search import permutations
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.genes import Genes
from bcemo_server.search.variation import Draws, Variation
from bcemo_server.solvers.model import model_of
from bcemo_server.solvers.repair.repair import repair_for_evolution

# Where a solver or repair has proved necessary, these shares of the children come from differential
# steps and from discrete moves. The rest come from crossover and mutation.
_DIFFERENTIAL_SHARE, _MOVE_SHARE = 0.4, 0.4
_CRUMB = (
    1e-4  # A child this near to 0 or a bound, as a share of the range, is put on it for repair.
)
# A large model has only so many children repaired that the work for each child stays below this.
_REPAIR_WORK = 600


class Evolution:
    """The value model acts through the population, which is sorted best first for tournaments."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._settings = settings
        self._model = model = model_of(problem)
        self._genes = model.genes if model else Genes(problem.schema)
        self._repair = repair_for_evolution(model) if model else None
        self._variation = Variation(
            self._genes.space,
            settings.population_size,
            constrained=bool(problem.schema.constraints),
        )
        self._block: tuple[int, Draws] | None = None

    def first_designs(self, starting: StartingSolutions) -> Floats:
        """Random designs fill what room the starting ones leave in the population."""
        designs = np.concatenate((starting.designs, self._sample(0)))
        repaired = self._repaired(designs, designs, 0)
        if self._repair:  # A design that the user has given also stands as it is.
            repaired = np.concatenate((starting.designs, repaired))
        designs = without_repeats(repaired, starting.solutions.variables)
        room = self._settings.population_size - len(starting.solutions.finite())
        return designs[: max(room, len(starting.designs))][: self._settings.max_evaluations]

    def next_designs(self, state: RunState, count: int) -> Floats:
        parents, generation = state.population.solutions.variables, state.progress.generation + 1
        if len(parents):
            designs, origins = self._children(parents, generation, state.progress.solver_has_helped)
        else:
            designs = origins = self._sample(generation)
        return without_repeats(
            self._affordably_repaired(designs, origins, parents, generation), parents
        )[:count]

    def _affordably_repaired(
        self, designs: Floats, origins: Floats, parents: Floats, generation: int
    ) -> Floats:
        """Children that are too costly to repair give way to blends, which need none."""
        count = 1 + len(designs) * _REPAIR_WORK // max(self._repair.work if self._repair else 1, 1)
        if not self._model or count >= len(designs) or len(parents) < 2:
            return self._repaired(designs, origins, generation)
        rng = self._generator(Use.SAMPLING, generation)
        rows = rng.permutation(len(designs))[:count]
        blends = self._model.blends(parents, len(designs) - count, rng)
        repaired = self._repaired(designs[rows], origins[rows], generation)
        return np.concatenate((repaired, self._problem.rested(blends)))

    def _children(self, parents: Floats, generation: int, is_hard: bool) -> tuple[Floats, Floats]:
        """And their origins: the parent of each that is one move away, and otherwise the child."""
        space, genes = self._genes.space, self._genes.encoded(parents)
        inactive = self._problem.inactive(parents)
        model = self._model if is_hard or self._repair else None
        if not (model or space.permutations or inactive is not None):
            designs = self._genes.decoded(self._crossed(genes, generation))
            return designs, designs
        rng = self._generator(Use.MOVING, generation)
        if inactive is not None:  # Or a variable would always be at rest when it became active.
            genes = np.where(inactive, space.sample(len(genes), rng), genes)
        children = self._crossed(genes, generation)
        for columns in space.permutations:
            children[:, columns] = permutations.children(genes[:, columns], len(children), rng)
        moved = np.empty(0, np.intp)
        if model:
            count = int(_DIFFERENTIAL_SHARE * len(children)) * bool(model.ordered.any())
            children[len(children) - count :] = model.moves.differential(genes, count, rng)
            if model.moves.discrete_count:
                moved = rng.integers(len(genes), size=(2, int(_MOVE_SHARE * len(children)))).min(
                    axis=0
                )
                children[: len(moved)] = model.moves.neighbours(genes[moved], rng)
        designs = self._genes.decoded(children)
        return designs, np.concatenate((parents[moved], designs[len(moved) :]))

    def _crossed(self, genes: Floats, generation: int) -> Floats:
        # Random numbers are drawn for a block of generations at once, which is quicker.
        block, offset = divmod(generation - 1, self._variation.block_length)
        if self._block is None or self._block[0] != block:
            self._block = block, self._variation.draw(self._generator(Use.VARIATION, block))
        return self._variation.children(genes, self._block[1], offset)

    def _sample(self, generation: int) -> Floats:
        rng = self._generator(Use.SAMPLING, generation)
        return self._genes.decoded(self._genes.space.sample(self._settings.population_size, rng))

    def _repaired(self, designs: Floats, origins: Floats, generation: int) -> Floats:
        if self._model and self._repair:
            designs = self._model.snapped(designs, _CRUMB)
            return self._repair(designs, origins, self._generator(Use.REPAIR, generation))
        designs = self._problem.rested(designs)
        return self._problem.repair(designs, lambda: self._generator(Use.REPAIR, generation))

    def _generator(self, use: Use, occasion: int) -> Generator:
        return generator(self._settings.seed, use, occasion)

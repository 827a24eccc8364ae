"""The strategy that proposes a generation at a time, by NSGA-II's sampling and variation."""

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import RunState
from bcemo_server.engine.strategies.starting_solutions import StartingSolutions
from bcemo_server.problems.problem import Problem
from bcemo_server.search import permutations
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.genes import Genes
from bcemo_server.search.variation import Draws, Variation
from bcemo_server.solvers.model import model_of
from bcemo_server.solvers.repair.need import need_of


class Evolution:
    """The value model acts through the population, which is sorted best first for tournaments.

    It is made anew for each slice of a search, so it keeps only what it can compute again.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem = problem
        self._settings = settings
        self._model = model = model_of(problem)
        self._genes = model.genes if model else Genes(problem.schema)
        self._need = need_of(model) if model else None
        self._variation = Variation(
            self._genes.space, settings.population_size, bool(problem.schema.constraints)
        )
        self._block: tuple[int, Draws] | None = None

    def first_designs(self, starting: StartingSolutions) -> Floats:
        """Random designs fill what room the starting ones leave in the population."""
        designs = np.concatenate((starting.designs, self._sample(0)))
        if self._need:  # A design that the user has given also stands as it is.
            repaired = self._need.repair.first(designs, self._generator(Use.REPAIR, 0))
            designs = np.concatenate((starting.designs, repaired))
        designs = self._fit_and_new(designs, starting.solutions.variables, 0)
        room = self._settings.population_size - len(starting.solutions.finite())
        return designs[: max(room, len(starting.designs))][: self._settings.max_evaluations]

    def next_designs(self, state: RunState, count: int) -> Floats:
        """Up to `count` distinct designs that the population lacks; there may be none."""
        population, generation = state.population, state.progress.generation + 1
        parents, need = population.solutions.variables, self._need
        if not len(parents):
            return self._fit_and_new(self._sample(generation), parents, generation)[:count]
        if need and not need.is_lasting and population.feasible_count == len(population):
            need = None
        act_together = bool(need) or state.progress.evolution_falls_short
        designs, origins = self._children(parents, generation, act_together)
        if need:
            rng = self._generator(Use.REPAIR, generation)
            designs = need.repair.children(designs, origins, parents, rng)
        return self._fit_and_new(designs, parents, generation)[:count]

    def _children(
        self, parents: Floats, generation: int, act_together: bool
    ) -> tuple[Floats, Floats]:
        """And their origins: the parent of each that is one move away, and otherwise the child."""
        space, genes = self._genes.space, self._genes.encoded(parents)
        inactive = self._problem.inactive(parents)
        if not (act_together or space.permutations or inactive is not None):
            designs = self._genes.decoded(self._crossed(genes, generation))
            return designs, designs
        rng = self._generator(Use.MOVING, generation)
        if inactive is not None:  # Or a variable would always be at rest when it became active.
            genes = np.where(inactive, space.sample(len(genes), rng), genes)
        children, moved = self._crossed(genes, generation), np.empty(0, np.intp)
        for columns in space.permutations:
            children[:, columns] = permutations.children(genes[:, columns], len(children), rng)
        if self._model and act_together:
            moved = self._model.moves.mix_into(children, genes, rng)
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

    def _fit_and_new(self, designs: Floats, known: Floats, generation: int) -> Floats:
        designs = self._problem.rested(designs)
        designs = self._problem.repair(designs, lambda: self._generator(Use.REPAIR, generation))
        return without_repeats(designs, known)

    def _generator(self, use: Use, occasion: int) -> Generator:
        return generator(self._settings.seed, use, occasion)

"""Iterated local search among the discrete variables, a sample of the neighbours at a time."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.polishing import polished
from bcemo_server.solvers.task import Task

_NEIGHBOURS = (100, 2000)  # The fewest and the most that one step tries.
_STEP_NUMBERS = 150_000  # Within those, a step works on about this many numbers.
_MOST_STEPS = 30
_MOST_COMBINED = 30  # Improving moves that are tried together, if they change different variables.
_POLISHED = 3  # Of a step's best neighbours, where there are real variables to adapt to a move.
_KICK_MOVES = (2, 5)


def descended(task: Task, start: Solutions, precision: float) -> Solutions:
    """Where moves from one solution lead, until a step finds no better neighbour."""
    model, best = task.model, start
    count = _STEP_NUMBERS // (
        len(model.lower) + model.problem.scratch_width + task.repair.work // 4
    )
    count = min(count, 3 * model.moves.discrete_count**2, _NEIGHBOURS[1])
    for _ in range(_MOST_STEPS):
        designs = _neighbours(task, best.variables.repeat(max(count, _NEIGHBOURS[0]), axis=0))
        neighbours = task.evaluated(without_repeats(designs, best.variables))
        if not len(neighbours):
            break
        leaders = task.best(neighbours, _MOST_COMBINED)
        found = task.best(leaders.joined(_combined(task, best, leaders)))
        if model.continuous.any():
            found = task.best(found.joined(_polished_leaders(task, best, neighbours, precision)))
        if not task.improves(found, best, precision):
            return task.best(best.joined(found))
        best = found
    return best


def kicked(task: Task, start: Solutions) -> Solutions:
    """A solution a few moves away, feasible if one turns up, to escape a local optimum."""
    designs = start.variables.repeat(20, axis=0)
    for _ in range(task.rng.integers(*_KICK_MOVES)):
        designs = _neighbours(task, designs)
    others = task.evaluated(without_repeats(designs, start.variables))
    return others.take(task.merits(others)[0].argsort(kind="stable")[:1]) if len(others) else start


def _neighbours(task: Task, designs: Floats) -> Floats:
    genes = task.model.genes
    encoded = genes.encoded(designs)
    moved = task.model.moves.neighbours(encoded, task.rng)
    return task.repair(np.where(moved == encoded, designs, genes.decoded(moved)), designs, task.rng)


def _combined(task: Task, start: Solutions, leaders: Solutions) -> Solutions:
    """The best two, three... of the improving moves, made at once."""
    (violations, values), (violation, value) = task.merits(leaders), task.merit(start)
    [origin] = start.variables
    designs = [origin]
    for design in leaders.variables[(violations <= violation) & (values < value)]:
        if not ((changes := design != origin) & (designs[-1] != origin)).any():
            designs.append(np.where(changes, design, designs[-1]))
    return task.evaluated(np.array(designs[2:])) if len(designs) > 2 else start.head(0)


def _polished_leaders(
    task: Task, start: Solutions, neighbours: Solutions, precision: float
) -> Solutions:
    """The best few that differ in their discrete parts, from each other and from `start`."""
    model = task.model
    ranked = start.joined(neighbours.take(task.order(neighbours)))
    is_on = model.algebra.thresholds.tested.any(axis=0) & (ranked.variables != model.off)
    patterns = np.where(model.continuous, is_on, ranked.variables)
    firsts = np.sort(np.unique(patterns, axis=0, return_index=True)[1])
    found = start.head(0)
    for row in firsts[1 : 1 + _POLISHED, None]:
        found = found.joined(polished(task, ranked.take(row), precision))
    return found

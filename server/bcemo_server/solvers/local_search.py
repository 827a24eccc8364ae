"""Iterated local search among the discrete variables, a sample of the neighbours at a time."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.search.duplicates import without_repeats
from bcemo_server.search.population import Solutions
from bcemo_server.solvers.sqp.polishing import polished
from bcemo_server.solvers.task import Task

_NEIGHBOURS = (100, 2000)  # The fewest and the most that one step tries.
_STEP_NUMBERS = 150_000  # Within those, a step works on about this many numbers.
_MOST_STEPS = 30
_MOST_COMBINED = 30  # Improving moves that are tried together, if they change different variables.
_POLISHED = 3  # Of a step's best neighbours, where there are real variables to adapt to a move.
_KICK_MOVES = (2, 5)
_WALK_NUMBERS, _MOST_KICKS = 4_000_000, 8  # Either ends one walk.
_TEMPERATURE = (
    0.01  # Of the aim. Without it, round trips of 30 cities ended three times as far off.
)


def descended(task: Task, start: Solutions, precision: float) -> Solutions:
    """Where moves from one solution lead, until a step finds no better neighbour."""
    model, best = task.model, start
    count = min(_STEP_NUMBERS // _cost(task), 3 * model.moves.discrete_count**2, _NEIGHBOURS[1])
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


def walked(task: Task, start: Solutions, precision: float) -> tuple[Solutions, Solutions]:
    """The best solution of a walk from one local optimum to the next, and where the walk ends.

    As in simulated annealing it may go on from a worse optimum, or it would stay in one basin.
    """
    best = walker = start
    end = task.evaluation_count + _WALK_NUMBERS // _cost(task)
    for _ in range(_MOST_KICKS):
        found = descended(task, _kicked(task, walker), precision)
        if not task.improves(walker, found, _TEMPERATURE * task.rng.exponential()):
            walker = found
        best = task.best(best.joined(found))
        if task.evaluation_count >= end or task.model.continuous.any():  # Then SLSQP costs more.
            break
    return best, walker


def _cost(task: Task) -> int:
    """Of one neighbour, counted in numbers."""
    return len(task.model.lower) + task.model.problem.scratch_width + task.repair.work // 4


def _kicked(task: Task, start: Solutions) -> Solutions:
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
    if encoded is not designs:  # What has not moved must not change by rounding either.
        moved = np.where(moved == encoded, designs, genes.decoded(moved))
    return task.repair(moved, designs, task.rng) if task.repair.has_work else moved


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

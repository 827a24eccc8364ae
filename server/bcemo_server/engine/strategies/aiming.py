"""What a run's next solver step aims at."""

import functools

import numpy as np
from numpy.random import Generator

from bcemo_server.arrays import Floats, farthest_first
from bcemo_server.engine.state import Phase, RunState
from bcemo_server.solvers import aims
from bcemo_server.solvers.aims import Aim, Frame, Taste

_WEIGHTINGS = 200


def has_one_aim(state: RunState) -> bool:
    """Whether the search seeks one best solution, not a front."""
    is_steered = state.value_model is not None and state.progress.phase is Phase.FINAL_SEARCH
    return is_steered or state.archive.objectives.shape[1] == 1


def next_aim(
    state: RunState, front: Floats, frame: Frame, seeks_hollows: bool, rng: Generator
) -> tuple[Aim, bool]:
    """And whether it is the run's last aim and never prefers a worse cost, as a proof needs."""
    model, progress, count = state.value_model, state.progress, len(frame.spans)
    if count == 1 or not len(front):
        return aims.weighted_sum(np.ones(count), frame), bool(len(front))
    if model is None or progress.phase is Phase.INITIAL_SEARCH:
        # A later search goes on to weights that the first has not tried.
        skipped = progress.generation * (progress.phase is not Phase.INITIAL_SEARCH)
        return _along_front(
            front, frame, progress.effort.solver_steps + skipped, seeks_hollows
        ), False
    taste = Taste(model.values, front)
    if progress.phase is Phase.TRAINING and progress.effort.solver_steps:  # Thompson sampling.
        draw = rng.integers(model.value_draws(front[:1]).shape[1])
        taste = Taste(lambda costs: model.value_draws(costs)[:, draw], front)
    favourite = front[taste(front).argmin()]
    if model.knows_trade_offs and taste.is_rising_at(favourite):
        return taste, progress.phase is Phase.FINAL_SEARCH
    # Such a value function means little off the front, so evolution moves along that by itself.
    return aims.chebyshev(favourite, frame), False


def _along_front(front: Floats, frame: Frame, number: int, seeks_hollows: bool) -> Aim:
    """The front's ends come first. Then weighted sums alternate with aims into its hollows."""
    count = front.shape[1]
    weights = _weightings(count)[number % _WEIGHTINGS]
    if number <= count or (number - count) % 2 == 0 or not seeks_hollows:
        return aims.weighted_sum(weights, frame)
    return aims.chebyshev(weights @ front[front.argmin(axis=0)], frame)


@functools.cache
def _weightings(objective_count: int) -> Floats:
    """(weightings, objectives): each objective alone, then ever the farthest from all before."""
    drawn = np.random.default_rng(0).dirichlet(np.ones(objective_count), 5 * _WEIGHTINGS)
    points = np.vstack((np.eye(objective_count), drawn))
    # Negated, since the traversal starts from each column's lowest row.
    return points[farthest_first(-points, _WEIGHTINGS)]

"""Solver steps between the generations of a formula problem: when, and towards what."""

import functools
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.random import Generator

from bcemo_server.arrays import Floats, farthest_first
from bcemo_server.engine.effort import Effort
from bcemo_server.engine.population import archive
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.state import Phase, RunState
from bcemo_server.search.population import Solutions
from bcemo_server.solvers import aims, steps
from bcemo_server.solvers.aims import Aim, Frame, Taste
from bcemo_server.solvers.linear import proof
from bcemo_server.solvers.model import Model, Ranges
from bcemo_server.solvers.repair.repair import repair_for_evolution
from bcemo_server.solvers.task import Task

# Generations of evolution before the first step. A solver's local optimum soon takes over a
# population, and an easy problem is by then solved for less.
_WARM_UP, _WARM_UP_WITH_REPAIR = 100, 20
# What a step must gain, as a share of its aim's range, not to count as idle.
_FRONT_GAIN, _FINAL_GAIN = 4e-3, 2e-4
_VIOLATION_GAIN = 0.01
_STEPS_BETWEEN_QUERIES = 2
_MOST_STEPS = 150  # In one search towards one aim.
_MOST_STEPS_PER_OBJECTIVE = 20  # In one search along the front.
_PATIENCE, _DISCRETE_PATIENCE = 12, 30  # Idle steps towards one aim, each from a new start.
_MOST_HARD_SOLVES = 3  # After these, a run leaves HiGHS alone.
_MOST_CUTS = 80
_WEIGHTINGS = 200


class Refined(NamedTuple):
    solutions: Solutions
    effort: Effort
    has_gained: bool
    is_hard: bool
    evaluation_count: int
    failure_count: int


class Refinement:
    def __init__(self, model: Model) -> None:
        self._model = model

    def is_due(self, state: RunState) -> bool:
        progress = state.progress
        if progress.phase is Phase.INITIAL_SEARCH and not progress.effort.solver_steps:
            warm_up = _WARM_UP_WITH_REPAIR if repair_for_evolution(self._model) else _WARM_UP
            if progress.generation < min(warm_up, progress.pause_generation // 2):
                return False
        return bool(len(state.population)) and self._wants_more(state, progress.effort)

    def step(self, state: RunState, allowance: int) -> Refined:
        effort, pool = state.progress.effort, archive.pool(state)
        rng = generator(state.settings.seed, Use.SOLVING, state.progress.generation)
        front = archive.best_front(state).objectives
        frame = Frame.of(
            front if len(front) >= min(self._model.objective_count, 2) else pool.objectives
        )
        aim, is_provable = self._aim(state, front, frame, rng)
        task = Task(self._model, aim, self._ranges(state), state.feasibility, allowance, rng)
        start, has_one_aim = task.best(pool), self._has_one_aim(state)
        least_gain = _FINAL_GAIN if has_one_aim else _FRONT_GAIN
        linear = self._model.linear if self._uses_highs(state) else None
        is_exact = linear is not None and not linear.has_terms.any()
        if linear and is_exact and is_provable and len(front) and len(effort.cuts) < _MOST_CUTS:
            attempt = proof.advanced(task, linear, effort.cuts, start, front)
            effort = replace(effort, cuts=attempt.cuts, is_proven=attempt.is_proven)
            found, is_hard, is_idle = attempt.found, attempt.is_hard, False
        else:
            restarts = effort.idle_steps > 0 and (has_one_aim or not len(front))
            found, is_hard = steps.solved(
                task, linear, pool, least_gain, restarts, effort.solver_steps
            )
            is_idle = True
        has_gained = _has_gained(task, start, task.best(start.joined(found)), frame, least_gain)
        effort = replace(
            effort,
            solver_steps=effort.solver_steps + 1,
            idle_steps=effort.idle_steps + 1 if is_idle and not has_gained else 0,
        )
        state = state.with_progress(
            solver_has_helped=state.progress.solver_has_helped or has_gained
        )
        effort = replace(effort, has_steps_due=self._wants_more(state, effort))
        return Refined(
            found, effort, has_gained, is_hard, task.evaluation_count, task.failure_count
        )

    def _uses_highs(self, state: RunState) -> bool:
        # The final search tries it afresh, since a proof is worth more than a point of the front.
        tries = _MOST_HARD_SOLVES * (1 + (state.progress.phase is Phase.FINAL_SEARCH))
        is_needed = not state.population.feasible_count
        return state.progress.hard_solves < tries and (is_needed or self._model.suits_highs)

    def _wants_more(self, state: RunState, effort: Effort) -> bool:
        count, has_helped = self._model.objective_count, state.progress.solver_has_helped
        if state.progress.phase is Phase.TRAINING:
            return has_helped and count > 1 and effort.solver_steps < _STEPS_BETWEEN_QUERIES
        if self._has_one_aim(state):
            patience = _DISCRETE_PATIENCE if self._model.moves.discrete_count else _PATIENCE
            patience, most = patience if has_helped or count == 1 else 2, _MOST_STEPS
        else:
            patience, most = (
                (2 if has_helped else 1) * (count + 1),
                _MOST_STEPS_PER_OBJECTIVE * count,
            )
        return not effort.is_proven and effort.idle_steps < patience and effort.solver_steps < most

    def _has_one_aim(self, state: RunState) -> bool:
        is_steered = state.value_model and state.progress.phase is Phase.FINAL_SEARCH
        return bool(is_steered) or self._model.objective_count == 1

    def _aim(
        self, state: RunState, front: Floats, frame: Frame, rng: Generator
    ) -> tuple[Aim, bool]:
        """And whether it is the run's last, and never prefers a worse cost, as a proof needs."""
        model, phase, step = (
            state.value_model,
            state.progress.phase,
            state.progress.effort.solver_steps,
        )
        count = self._model.objective_count
        if count == 1 or not len(front):
            return aims.weighted_sum(np.ones(count), frame), count == 1
        if model and phase is not Phase.INITIAL_SEARCH:
            taste = Taste(model.values, front)
            if phase is Phase.TRAINING and step:  # As in Thompson sampling.
                draw = rng.integers(model.value_draws(front[:1]).shape[1])
                taste = Taste(lambda costs: model.value_draws(costs)[:, draw], front)
            favourite = front[taste(front).argmin()]
            if model.knows_trade_offs and taste.is_rising_at(favourite):
                return taste, phase is Phase.FINAL_SEARCH
            return aims.chebyshev(favourite, frame), False
        # The ends of the front come first, and a later search goes on to further weights.
        skipped = state.progress.generation * (phase is not Phase.INITIAL_SEARCH)
        weights = _weightings(count)[(step + skipped) % _WEIGHTINGS]
        if step <= count or (step - count) % 2 == 0:
            return aims.weighted_sum(weights, frame), False
        return aims.chebyshev(weights @ front[front.argmin(axis=0)], frame), False

    def _ranges(self, state: RunState) -> Ranges:
        lower, upper = np.array(self._model.ranges)
        if limits := state.feasibility.limits:
            lower[: len(limits.lower)], upper[: len(limits.upper)] = limits.lower, limits.upper
        return Ranges(lower, upper)


def _has_gained(task: Task, old: Solutions, new: Solutions, frame: Frame, least: float) -> bool:
    (old_violation, old_value), (violation, value) = task.merit(old), task.merit(new)
    if old_violation:
        return violation < (1 - _VIOLATION_GAIN) * old_violation
    if isinstance(task.aim, aims.Planes):
        if len(task.aim.offsets) > 1:  # Filling a gap between neighbours on the front is no gain.
            return bool((frame.scaled(old.objectives) - frame.scaled(new.objectives)).min() > least)
        least *= max(len(frame.spans) - 1, 1)  # With more objectives, such gaps are wider.
    return old_value - value > least


@functools.cache
def _weightings(objective_count: int) -> Floats:
    """(weightings, objectives): each objective alone, then ever the farthest from all before."""
    drawn = np.random.default_rng(0).dirichlet(np.ones(objective_count), 5 * _WEIGHTINGS)
    points = np.vstack((np.eye(objective_count), drawn))
    # Negated, since the traversal starts from each column's lowest row.
    return points[farthest_first(-points, _WEIGHTINGS)]

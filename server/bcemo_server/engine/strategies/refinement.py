"""A solver step between two generations of a formula problem: which solver takes it."""

import numpy as np

from bcemo_server.engine import budget
from bcemo_server.engine.population import archive
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.state import Phase, RunState
from bcemo_server.engine.strategies import pacing
from bcemo_server.engine.strategies.aiming import has_one_aim, next_aim
from bcemo_server.problems.algebra import LinearModel
from bcemo_server.search.population import Solutions
from bcemo_server.solvers import steps
from bcemo_server.solvers.aims import Frame, Planes
from bcemo_server.solvers.linear import proof
from bcemo_server.solvers.linear.neighbourhoods import partly_solved
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.ranges import Ranges
from bcemo_server.solvers.task import Task

_VIOLATION_GAIN = 0.01  # The share of the violation that a step must remove to count as a gain.
# Idle steps look elsewhere, but one in this many sets out from the best solution again. It is odd,
# so that solvers that take turns each get theirs.
_RETURN_PERIOD = 5
_MOST_HARD_SOLVES = 3  # After these, a run leaves HiGHS alone.
_MOST_CUTS = 80
_PROOF_NODES, _EXTENDED_NODES = 1000, 4000  # For one solve, before and after search_more.


class Refinement:
    def __init__(self, model: Model) -> None:
        self._model = model

    def is_due(self, state: RunState) -> bool:
        return pacing.is_step_due(state, self._model)

    def step(self, state: RunState) -> tuple[RunState, Solutions]:
        """The run with the step counted, and what the step has found."""
        model, pool, front = self._model, archive.pool(state), archive.best_front(state).objectives
        rng = generator(state.settings.seed, Use.SOLVING, state.progress.generation)
        has_ranges = len(front) >= min(model.objective_count, 2)
        frame = Frame.of(front if has_ranges else pool.objectives)
        aim, is_provable = next_aim(state, front, frame, self._seeks_hollows(state), rng)
        allowance, cuts = budget.solver_allowance(state), state.progress.effort.cuts
        task = Task(model, aim, self._ranges(state), state.feasibility, allowance, rng)
        best = task.best(pool)
        if exact := is_provable and len(cuts) < _MOST_CUTS and self._exact_model(state):
            nodes = _EXTENDED_NODES if state.progress.was_extended else _PROOF_NODES
            attempt = proof.advanced(task, exact, cuts, best, front, nodes)
            state = state.with_effort(cuts=attempt.cuts, is_proven=attempt.is_proven)
            step = steps.Step(attempt.found, attempt.is_hard)
        elif pacing.is_demanding(state, self._model) or self._may_be_trapped(state):
            step = self._heuristic_step(state, task, self._linear_model(state), pool)
        else:
            step = steps.probe(task, best, pacing.least_gain(state))
        gain = _gain(task, best, step.found, frame)
        state = state.with_progress(
            evaluation_count=state.progress.evaluation_count + task.evaluation_count,
            failure_count=state.progress.failure_count + task.failure_count,
        )
        return pacing.after_step(state, model, step, gain, may_idle=not exact), step.found

    def _heuristic_step(
        self, state: RunState, task: Task, linear: LinearModel | None, pool: Solutions
    ) -> steps.Step:
        effort, least_gain = state.progress.effort, pacing.least_gain(state)
        has_same_aim = has_one_aim(state) or not state.population.feasible_count
        is_too_hard = state.progress.hard_solves >= _MOST_HARD_SOLVES and linear is None
        whole = self._model.linear if is_too_hard and effort.solver_steps % 2 else None
        if whole and not whole.has_terms.any():
            return steps.Step(partly_solved(task, whole, task.best(pool), least_gain))
        if not has_same_aim or effort.idle_steps % _RETURN_PERIOD == 0:
            return steps.onward(task, linear, pool, least_gain, effort.solver_steps)
        best = task.best(pool)
        walker = task.evaluated(np.array([effort.walker])) if effort.walker else best
        return steps.elsewhere(
            task, best, walker if len(walker) else best, least_gain, effort.solver_steps
        )

    def _may_be_trapped(self, state: RunState) -> bool:
        """Whether a last search may need to change discrete and real variables at the same time."""
        schema, designs = self._model.problem.schema, state.population.solutions.variables
        is_tied = schema.constraints or self._model.problem.inactive(designs[:1]) is not None
        return bool(is_tied and self._model.moves.discrete_count and has_one_aim(state))

    def _seeks_hollows(self, state: RunState) -> bool:
        # Branch and bound is slow to reach those, and with more objectives sums find enough.
        is_slow = self._model.is_combinatorial and self._model.objective_count > 2
        return pacing.is_demanding(state, self._model) and not is_slow

    def _exact_model(self, state: RunState) -> LinearModel | None:
        linear = None if self._model.is_curved else self._linear_model(state)
        return linear if linear and not linear.has_terms.any() else None

    def _linear_model(self, state: RunState) -> LinearModel | None:
        # The final search tries HiGHS afresh, since a proof is worth more than a point of a front.
        tries = _MOST_HARD_SOLVES * (1 + (state.progress.phase is Phase.FINAL_SEARCH))
        is_worth_it = not state.population.feasible_count or self._model.suits_highs
        return self._model.linear if state.progress.hard_solves < tries and is_worth_it else None

    def _ranges(self, state: RunState) -> Ranges:
        lower, upper = np.array(self._model.ranges)
        if limits := state.feasibility.limits:
            lower[: len(limits.lower)], upper[: len(limits.upper)] = limits.lower, limits.upper
        return Ranges(lower, upper)


def _gain(task: Task, old: Solutions, found: Solutions, frame: Frame) -> float:
    """How much better the step's best is than the `old` best. Getting nearer to feasible is 1."""
    new = task.best(old.joined(found))
    (old_violation, old_value), (violation, value) = task.merit(old), task.merit(new)
    if old_violation:
        return float(violation < (1 - _VIOLATION_GAIN) * old_violation)
    if not isinstance(task.aim, Planes):
        return old_value - value
    if len(task.aim.offsets) > 1:  # Filling a gap between neighbours on the front is no gain.
        return float((frame.scaled(old.objectives) - frame.scaled(new.objectives)).min())
    return (old_value - value) / max(len(frame.spans) - 1, 1)  # More objectives leave wider gaps.

"""Measures whether a search still improves and, with adaptive effort, sets its length by that."""

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.engine.effort import Checkpoint
from bcemo_server.engine.population import archive
from bcemo_server.engine.state import Phase, RunState
from bcemo_server.solvers.aims import Frame, Taste

_WINDOW = 50  # Generations between checks.
_SHORTEST_WINDOW = 24  # Fewer generations without a gain show nothing.
_LONGEST = 10  # Times a search's usual length.
_MOST_COMPARED = 100  # Solutions of a front.
# The least that counts as progress in a window, as a share of the front's ranges, of the learned
# value's range, and of the violation.
_FRONT_GAIN, _VALUE_GAIN, _VIOLATION_GAIN = 3e-3, 3e-4, 1e-2


def checked(state: RunState) -> RunState:
    """The run after the check that its latest generation calls for, if any."""
    progress, effort = state.progress, state.progress.effort
    left = progress.pause_generation - progress.generation
    # A search that can end only at its pause needs just its last window.
    may_end_sooner = effort.solver_steps or state.settings.max_evaluations
    if progress.phase is Phase.TRAINING or (left > _WINDOW and not may_end_sooner):
        return state
    is_due = not (effort.checkpoint and left % _WINDOW and state.evaluations_left() != 0)
    if is_due and len(state.population) and not effort.is_proven:
        state = _measured(state)
    return _rescheduled(state) if state.settings.adaptive_effort else state


def _measured(state: RunState) -> RunState:
    progress, effort = state.progress, state.progress.effort
    front = archive.best_front(state).objectives
    model = state.value_model if progress.phase is Phase.FINAL_SEARCH else None
    taste = Taste(model.values, front) if model and len(front) else None
    costs = front[taste(front).argmin(axis=0, keepdims=True)] if taste else front[:_MOST_COMPARED]
    violations = state.feasibility.violations(state.population.solutions.head(1))
    violation = float(violations[0].sum() or violations[1].sum())
    now = Checkpoint(progress.generation, violation, tuple(map(tuple, costs.tolist())))
    if (then := effort.checkpoint) is None:
        return state.with_effort(checkpoint=now)
    if not (len(costs) and then.costs):
        has_gained = abs(violation - then.violation) > _VIOLATION_GAIN * then.violation
    elif taste:
        has_gained = (taste(np.array(then.costs)) - taste(costs)).item() > _VALUE_GAIN
    else:
        has_gained = _front_gain(np.array(then.costs), costs, Frame.of(front)) > _FRONT_GAIN
    if has_gained:  # A solver may now get further too.
        idle = max(effort.idle_steps - 1, 0)
        return state.with_effort(checkpoint=now, has_stalled=False, idle_steps=idle)
    is_long_enough = now.generation - then.generation >= _SHORTEST_WINDOW
    return state.with_effort(checkpoint=now, has_stalled=True) if is_long_enough else state


def _front_gain(old: Floats, new: Floats, frame: Frame) -> float:
    """The larger of how far the front has moved on average, and how far any end of it has."""
    old, new = frame.scaled(old), frame.scaled(new)
    ahead = np.full((len(old), len(new)), np.inf)
    behind = ahead.copy()
    for old_column, new_column in zip(old.T, new.T, strict=True):
        differences = old_column[:, None] - new_column
        np.minimum(ahead, differences, out=ahead)
        np.minimum(behind, -differences, out=behind)
    # A converged front still churns, and then each of the two dominates the other about as deeply.
    depth = ahead.max(axis=1).clip(0).mean() - behind.max(axis=0).clip(0).mean()
    return float(max(depth, (old.min(axis=0) - new.min(axis=0)).max()))


def _rescheduled(state: RunState) -> RunState:
    progress, effort, settings = state.progress, state.progress.effort, state.settings
    is_done = effort.has_stalled and not effort.has_steps_due
    # Evolution alone often stalls for a while, so only a solver's agreement ends a search early.
    if effort.is_proven or (is_done and effort.solver_steps):
        return state.with_progress(pause_generation=progress.generation)
    if is_done or progress.generation < progress.pause_generation or not len(state.population):
        return state
    if progress.phase is Phase.FINAL_SEARCH:
        end = progress.final_search_start + _LONGEST * settings.final_generations
    else:  # Half of any budget is left for the steered searches.
        is_affordable = 2 * progress.evaluation_count < (settings.max_evaluations or np.inf)
        end = _LONGEST * settings.initial_generations * is_affordable
    pause = max(min(progress.generation + _WINDOW, end), progress.generation)
    return state.with_progress(pause_generation=pause, evolution_falls_short=True)

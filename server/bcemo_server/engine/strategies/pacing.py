"""When a formula problem gets solver steps, and for how long. Easy ones get only a few."""

from bcemo_server.engine.state import Phase, RunState
from bcemo_server.engine.strategies.aiming import has_one_aim
from bcemo_server.solvers.model import Model
from bcemo_server.solvers.repair.need import always_needs_repair
from bcemo_server.solvers.steps import Step

# Generations of evolution before the first step. A solver's local optimum soon takes over a
# population, and an easy problem is by then solved for less.
_WARM_UP, _WARM_UP_WITH_REPAIR = 100, 20
# What a step must gain not to count as idle: of the front's ranges, and of the last aim's range.
_FRONT_GAIN, _FINAL_GAIN = 4e-3, 2e-4
_TELLING_GAIN = 0.05  # One this large shows that evolution falls short on the problem.
# Idle steps in a row that end those towards one aim, without and with many discrete combinations.
_PATIENCE, _COMBINATORIAL_PATIENCE = 15, 36
_STEPS_BETWEEN_QUERIES = 2
_MOST_STEPS = 150  # In one search towards one aim.
_MOST_STEPS_PER_OBJECTIVE = 12  # In one search along the front.


def is_step_due(state: RunState, model: Model) -> bool:
    progress = state.progress
    if progress.phase is Phase.INITIAL_SEARCH and not progress.effort.solver_steps:
        warm_up = _WARM_UP_WITH_REPAIR if always_needs_repair(model) else _WARM_UP
        if progress.generation < min(warm_up, progress.pause_generation // 2):
            return False
    return bool(len(state.population)) and _wants_more(state, model)


def is_demanding(state: RunState, model: Model) -> bool:
    """Whether evolution is known or likely to fall short."""
    return (
        state.progress.evolution_falls_short
        or not state.population.feasible_count
        or model.is_combinatorial
        or model.objective_count == 1  # Then no front keeps its population diverse.
        or always_needs_repair(model)
    )


def least_gain(state: RunState) -> float:
    return _FINAL_GAIN if has_one_aim(state) else _FRONT_GAIN


def after_step(state: RunState, model: Model, step: Step, gain: float, may_idle: bool) -> RunState:
    progress, effort, has_gained = state.progress, state.progress.effort, gain > least_gain(state)
    walker = effort.walker if step.walker is None else tuple(step.walker.variables[0].tolist())
    falls_short = progress.evolution_falls_short or gain > _TELLING_GAIN or step.is_on_kink
    state = state.with_progress(
        evolution_falls_short=falls_short, hard_solves=progress.hard_solves + step.is_hard
    ).with_effort(
        solver_steps=effort.solver_steps + 1,
        idle_steps=effort.idle_steps + 1 if may_idle and not has_gained else 0,
        walker=() if has_gained else walker,
    )
    return state.with_effort(has_steps_due=_wants_more(state, model))


def _wants_more(state: RunState, model: Model) -> bool:
    progress, effort, count = state.progress, state.progress.effort, model.objective_count
    if progress.phase is Phase.TRAINING:
        is_useful = progress.evolution_falls_short and count > 1
        return is_useful and effort.solver_steps < _STEPS_BETWEEN_QUERIES
    most = _MOST_STEPS if has_one_aim(state) else _MOST_STEPS_PER_OBJECTIVE * count
    is_over = effort.is_proven or effort.solver_steps >= most
    return not is_over and effort.idle_steps < _patience(state, model)


def _patience(state: RunState, model: Model) -> int:
    if not has_one_aim(state):  # Enough for each end of the front and its middle, or twice that.
        return (model.objective_count + 1) * (1 + is_demanding(state, model))
    if model.is_combinatorial or state.progress.hard_solves:
        return _COMBINATORIAL_PATIENCE
    return _PATIENCE if is_demanding(state, model) else 1

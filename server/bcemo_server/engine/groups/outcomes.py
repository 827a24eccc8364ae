"""What a solution would cost each member, and what matters to them there."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats, column_bounds
from bcemo_server.engine.people.consensus import Consensus
from bcemo_server.engine.population import archive
from bcemo_server.engine.results.recommendation import importance_draws
from bcemo_server.engine.settings import GroupRule
from bcemo_server.engine.state import RunState
from bcemo_server.search.population import Solutions

_LIKELY = 0.05, 0.95  # The quantiles of a loss's likely range.
_LEAST_GAIN = 0.005  # For which the other rule is said to choose differently.


class Loss(Struct, frozen=True):
    mean: float
    likely: tuple[float, float] | None  # None for a learner with a single value function.


class Outcome(Struct, frozen=True):
    rule: GroupRule
    solution: Solutions  # Of length 1.
    losses: dict[str, Loss]  # Of every member who has shown a taste, whatever their weight.
    average_loss: float
    worst_off: str


def outcomes(state: RunState, leader: Solutions) -> tuple[Outcome, Outcome]:
    """Of the group's choice and of the other rule's, for a run in which someone counts."""
    [other_rule] = (rule for rule in GroupRule if rule is not consensus_of(state).rule)
    assert state.settings.group is not None
    terms = replace(state.settings.group, rule=other_rule)
    other = consensus_of(replace(state, settings=replace(state.settings, group=terms)))
    front = archive.best_front(state).distinct()
    rivals = leader.joined(front.take(other.regrets(front.objectives).rows))
    values = other.values(rivals.objectives)
    own = _outcome(state, leader)
    differs = values.max() - values[0] >= _LEAST_GAIN
    theirs = _outcome(state, rivals.take(np.array([values.argmax()]))) if differs else own
    return own, replace(theirs, rule=other_rule)


def importances(state: RunState, choice: Solutions) -> dict[str, Floats]:
    """(objectives, draws) at the choice, for each member whose learner can tell."""
    assert state.group is not None
    point = choice.objectives[0]
    bounds = column_bounds(np.vstack((consensus_of(state).reference.bounds, point)))
    found = {
        voice.participant_id: importance_draws(voice.model, point, bounds)
        for voice in state.group.voices
        if voice.model.knows_trade_offs
    }
    return {name: draws for name, draws in found.items() if draws.any()}


def consensus_of(state: RunState) -> Consensus:
    assert isinstance(state.value_model, Consensus)
    return state.value_model


def _outcome(state: RunState, solution: Solutions) -> Outcome:
    assert state.group is not None
    model = consensus_of(state)
    losses = {
        voice.participant_id: _loss(voice.scale(model.reference).losses(solution.objectives)[0])
        for voice in state.group.voices
    }
    counted = [losses[voice.participant_id].mean for voice in model.voices]
    worst_off = model.voices[int(np.argmax(counted))].participant_id
    return Outcome(model.rule, solution, losses, float(model.weights @ counted), worst_off)


def _loss(draws: Floats) -> Loss:
    """A final search may pass the best that was known when the scale was set, which loses 0."""
    draws = draws.clip(0, 1)
    low, high = np.quantile(draws, _LIKELY).tolist()
    return Loss(float(draws.mean()), (low, high) if len(draws) > 1 else None)

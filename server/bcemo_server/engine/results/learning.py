"""How well the answers pin down the best solution. The schedule and every client go by this."""

import math

import numpy as np

from bcemo_server.arrays import Floats, unit_scaled
from bcemo_server.engine.population import archive
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.engine.results import shortlist
from bcemo_server.engine.results.standings import Standings
from bcemo_server.engine.state import Learning, LearningStatus, RunState
from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.value_model import ValueModel

# Progress runs on a logarithmic scale from the expected loss of a guess to the target.
_GUESS_LOSS = 0.25
_GUESS_ACCURACY = 0.5
_TAKING_SHAPE, _NEARLY_SETTLED = 0.4, 0.75  # The progress at which the status changes.
_MOST_UNSETTLED = 0.95  # So that a bar looks full only when it is.


def assess(state: RunState) -> Learning | None:
    """None while no solution is feasible, and for a group, which goes by its members' totals."""
    if not state.population.feasible_count or state.group:
        return None
    standings, model = Standings.of(state), state.value_model
    front = archive.best_front(state).distinct().objectives
    is_overruled = model is not None and standings.is_overruled()
    if len(front) == 1 and len(shortlist.eligible(state)) <= state.settings.shortlist_size:
        return Learning(LearningStatus.NO_CHOICE, 1, is_overruled)
    if model is None:
        return Learning(LearningStatus.NOTHING_LEARNED, 0)
    if state.sole_participant.is_inconsistent:
        return Learning(LearningStatus.INCONSISTENT, 0, is_overruled)
    leader = standings.leader().objectives[0]
    # Until a run ends, its search may find something that calls for another query.
    is_final = state.progress.is_finished or state.sole_participant.counts.wants_more()
    if is_final and is_settled(state, leader):
        return Learning(LearningStatus.SETTLED, 1, is_overruled)
    progress = _progress(state, model, leader, front)
    return Learning(stage(progress or 0), progress, is_overruled)


def is_settled(state: RunState, leader: Floats | None = None) -> bool:
    """Whether the learner's target is met by `leader`, by default the best of the front."""
    person, model, settings = state.sole_participant, state.value_model, state.settings
    front = archive.best_front(state).distinct().objectives
    if model is None or not len(front):
        return False
    if not isinstance(settings.learner, BayesianSettings):
        return person.learner.is_settled(front)
    target = settings.learner.target_loss
    has_clear_first = len(front) == 1 and settings.shortlist_size > 1
    if not (person.learner.is_settled(front) or (has_clear_first and target)):
        return False
    leader = front[model.values(front).argmax()] if leader is None else leader
    return (
        _loss(model, leader, front) <= target
        and not person.is_inconsistent
        and shortlist.is_sure(state, model)
    )


def expected_loss(state: RunState, model: ValueModel, leader: Floats, front: Floats) -> float:
    """Answers that contradict each other promise no more than having none would."""
    loss, person = _loss(model, leader, front), state.sole_participant
    if person.is_inconsistent and (prior := prior_model(state)):
        return max(loss, _loss(prior, leader, front))
    return loss


def prior_model(state: RunState, otherwise: Floats | None = None) -> ValueModel | None:
    """On the scale of the run's front or, if it has no solution yet, of `otherwise`."""
    costs = archive.choosable(state).objectives
    costs = costs if len(costs) or otherwise is None else otherwise
    rng = generator(state.settings.seed, Use.LEARNING, 0)
    return state.sole_participant.learner.prior_model(costs, rng)


def _loss(model: ValueModel, leader: Floats, front: Floats) -> float:
    """The leader may be off the front or, on a large one, not among the rows that are valued."""
    for _ in range(2):
        regrets = model.regrets(front)
        front = front[regrets.rows]
        if len(places := np.flatnonzero((front == leader).all(axis=1))):
            return float(regrets.shares[places[0]].mean())
        front = np.vstack((leader, front))
    return float(unit_scaled(-model.value_draws(front))[0].mean())


def _progress(state: RunState, model: ValueModel, leader: Floats, front: Floats) -> float | None:
    settings = state.settings.learner
    if isinstance(settings, BayesianSettings):
        target = min(settings.target_loss or BayesianSettings().target_loss, _GUESS_LOSS / 2)
        loss = max(_loss(model, leader, front), target)
        progress = math.log(_GUESS_LOSS / loss) / math.log(_GUESS_LOSS / target)
        if state.settings.shortlist_size > 1:
            progress = min(progress, float(shortlist.chances(state, model).mean()) ** 2)
    elif (report := state.sole_participant.learner.report()) and report.accuracy is not None:
        progress = (report.accuracy - _GUESS_ACCURACY) / (1 - _GUESS_ACCURACY)
    else:
        return None
    return min(max(progress, 0.0), _MOST_UNSETTLED)


def stage(progress: float) -> LearningStatus:
    if progress < _TAKING_SHAPE:
        return LearningStatus.OPEN
    is_near = progress >= _NEARLY_SETTLED
    return LearningStatus.NEARLY_SETTLED if is_near else LearningStatus.TAKING_SHAPE

"""When a large group's prior is fitted, and when a member takes it up.

The latest is kept by the learner of the blank participant in the group's run.
"""

from msgspec.structs import replace

from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.people.roster import Turnout
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.bayesian import Bayesian
from bcemo_server.preferences.bayesian.panel.fitting import SMALLEST_PANEL, Member, fitted_mixture
from bcemo_server.preferences.bayesian.panel.mixture import PanelPrior
from bcemo_server.preferences.kinds import StoredLearner
from bcemo_server.preferences.learner import Randomness

_FEWEST_ANSWERS = 100  # For a first fit. Fewer would hardly move the prior.
# The answers grow by this factor between fits, so the cost for each answer falls as a panel grows.
_GROWTH = 1.5


def first_learner(run: RunState) -> StoredLearner:
    """What a member starts from, when their first query is chosen."""
    learner = run.settings.learner.start()
    if not isinstance(learner, Bayesian):
        return learner
    return replace(learner, is_member=True, panel=_latest(run))


def under_latest_prior(person: Participant, run: RunState, randomness: Randomness) -> Participant:
    """The member, with their answers learned again if the panel's prior has been fitted since."""
    learner, latest = person.learner, _latest(run)
    if not (latest and isinstance(learner, Bayesian)):
        return person
    if learner.panel and learner.panel.answer_count == latest.answer_count:
        return person
    return replace(person, learner=replace(learner, panel=latest)).relearned(randomness)


def is_fit_due(run: RunState, turnout: Turnout) -> bool:
    """It is also due once many answers have gone, with their members or by retraction."""
    if latest := _latest(run):
        return not latest.answer_count / _GROWTH <= turnout.answers <= latest.answer_count * _GROWTH
    is_large = turnout.answered >= SMALLEST_PANEL and turnout.answers >= _FEWEST_ANSWERS
    return is_large and isinstance(run.sole_participant.learner, Bayesian)


def fitted(run: RunState) -> PanelPrior:
    """For a run with its voices."""
    assert run.group is not None
    learners = (voice.learner for voice in run.group.voices if voice.weight)
    members = [
        Member(one.posterior, one.prior)
        for one in learners
        if isinstance(one, Bayesian) and one.posterior
    ]
    return PanelPrior(run.group.roster.turnout.answers, fitted_mixture(members))


def with_prior(run: RunState, prior: PanelPrior) -> RunState:
    blank = run.sole_participant
    run = run.with_participant(replace(blank, learner=replace(blank.learner, panel=prior)))
    return run.with_progress(revision=run.progress.revision + 1)


def _latest(run: RunState) -> PanelPrior | None:
    learner = run.sole_participant.learner
    return learner.panel if isinstance(learner, Bayesian) else None

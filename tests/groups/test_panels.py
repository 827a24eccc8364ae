"""A large group learns its prior from its members, and a small one does not."""

import numpy as np
import pytest

from bcemo_client import Participant, Problem, Settings, SimulatedDecisionMaker
from tests.groups.committees import regret, weighing
from tests.support import table

_DIRECTIONS = np.abs(np.random.default_rng(0).normal(size=(60, 3)))
FRONT = 1 - _DIRECTIONS / np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)
MAJORITY, MINORITY, NOBODY = weighing(-8, -1, -1), weighing(-1, -8, -1), weighing(-1, -1, -8)
CORNERS = [dict(zip(("f1", "f2", "f3"), row, strict=True)) for row in (1 - np.eye(3)).tolist()]
SIZE, EVERY = 27, 4  # So seven are of the minority.


def group(owner, names):
    return owner.create_run(Problem(table(FRONT.tolist())), Settings(seed=1), participants=names)


def answered(run, name, taste, count):
    view = run.participant(name)
    for _ in range(count):
        SimulatedDecisionMaker(taste, answers="best").answer(view.next_query())
    return view


def newcomer(run, name):
    """With no weight, so that they leave the group as it was."""
    run.group.add([Participant(name, weight=0)])
    return run.participant(name)


def chances(view):
    return np.array([score.chance for score in view.score_options(CORNERS)])


def after_a_hint(view):
    """The chances of the corners, after a choice that says nothing of them: the ideal won."""
    view.volunteer.observe([dict.fromkeys(CORNERS[0], 0), dict.fromkeys(CORNERS[0], 1)], 0)
    return chances(view)


@pytest.fixture(scope="module")
def panel(owner):
    run = group(owner, [*map(str, range(SIZE)), "early"])
    after_a_hint(run.participant("early"))
    run.group.change("early", weight=0)
    for number in range(SIZE):
        answered(run, str(number), MAJORITY if number % EVERY else MINORITY, 4)
    return run


@pytest.fixture(scope="module")
def alone(owner):
    return group(owner, ["the only one"])


def test_scores_without_a_participant_are_the_shares_of_the_panel(panel):
    assert chances(panel) == pytest.approx([20 / SIZE, 7 / SIZE, 0], abs=0.12)
    assert chances(panel).sum() == pytest.approx(1)


def test_a_newcomer_starts_from_both_camps_in_their_proportions(panel, alone):
    majority, minority, nobody = after_a_hint(newcomer(panel, "hinting"))
    assert majority > 0.5 > minority > nobody
    assert after_a_hint(newcomer(alone, "hinting")) == pytest.approx([1 / 3] * 3, abs=0.07)


def test_someone_who_began_earlier_takes_the_prior_up(panel):
    assert chances(panel.participant("early"))[0] > 0.5


def test_nothing_of_the_panel_is_shown_before_a_first_answer(panel, alone):
    assert chances(newcomer(panel, "idle")).tolist() == chances(newcomer(alone, "idle")).tolist()


@pytest.mark.parametrize("taste", [MINORITY, NOBODY], ids=["minority", "nobody"])
def test_a_dissenter_gets_their_own_favourite_and_a_full_say(panel, taste, request):
    name = request.node.callspec.id
    best = SimulatedDecisionMaker(taste, answers="best").solve(newcomer(panel, name))
    assert regret({name: taste}, FRONT, best) < 0.01
    assert panel.group.overview().participants[name].reliability == 1


def test_undoing_an_answer_restores_what_was_learned(panel):
    newcomer(panel, "undoing")
    before = chances(answered(panel, "undoing", MAJORITY, 2))
    view = answered(panel, "undoing", MINORITY, 1)
    assert chances(view).tolist() != before.tolist()
    view.undo()
    assert chances(view).tolist() == before.tolist()


def test_in_a_committee_nobody_is_learned_from_the_others(owner, alone):
    run = group(owner, list(map(str, range(10))))
    for number in range(10):  # Enough answers for a panel, but too few people.
        view = run.participant(str(number))
        for _ in range(11):
            view.volunteer.observe(CORNERS, 0)
    views = [newcomer(one, "last") for one in (run, alone)]
    shown, unswayed = ([s.id for s in view.next_query().solutions] for view in views)
    assert shown == unswayed
    assert after_a_hint(views[0]).tolist() == after_a_hint(views[1]).tolist()


def test_a_prior_is_forgotten_with_the_members_that_it_came_from(panel, alone):
    """This comes last, since it empties the panel."""
    for number in range(SIZE):
        panel.group.remove(str(number))
    after_a_hint(newcomer(panel, "next"))  # Any answer prompts the fit.
    late, unswayed = (after_a_hint(newcomer(one, "late")) for one in (panel, alone))
    assert late.tolist() == unswayed.tolist()

"""What the answers so far say about the best solution, its runners-up and the person's taste."""

from collections.abc import Sequence
from enum import StrEnum, auto

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Indices, column_bounds, row_keys, unit_scaled
from bcemo_server.engine.people.log import in_force
from bcemo_server.engine.people.participant import Participant
from bcemo_server.engine.population import archive
from bcemo_server.engine.results import learning, shortlist
from bcemo_server.engine.results.standings import FIRST_PAGE, Standings
from bcemo_server.engine.results.twins import without_twins
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.problems.schema import Objective

_RUNNERS_UP = 3
_DISTINCT = 0.05  # Listed solutions differ by this share of its range on some objective.
_WINDOW = 0.15  # Exchange rates are averages over this share of each range, to either side.
_LIKELY = (0.1, 0.9)  # The quantiles of a likely range.
_SUSPECT = 0.5  # An answer is listed as a slip if its chance of being one is above this.


class Basis(StrEnum):
    BALANCED = auto()
    BEST_FIT = auto()
    SAFEST = auto()
    PREFERRED = auto()
    ASPIRATION = auto()


class Rate(Struct, frozen=True):
    """One unit of `objective` is worth `amount` units of the `numeraire`."""

    objective: int
    amount: float
    likely: tuple[float, float] | None
    grade: int | None = None  # With grades, the unit is the step up to this one.


class Insight(Struct, frozen=True):
    """A learner with a single value function leaves the chances and the loss as None."""

    rows: list[int]  # Of the population: the recommendation, then the runners-up.
    chances: list[float | None]
    expected_loss: float | None
    importances: list[float]
    numeraire: int
    rates: list[Rate]
    slips: dict[str, float | None]  # By preference id, the likeliest first.
    likely_importances: list[tuple[float, float]]  # Empty without a measure of doubt.


class Advice(Struct, frozen=True):
    ranges: Floats  # (2, objectives): the raw values that are best and worst on the front.
    insight: Insight | None  # Once there is a value model.
    basis: Basis
    shortlist: dict[int, float | None]  # Rows of the population, best first, and their chances.


def advice(
    state: RunState, person: Participant, standings: Standings, objectives: Sequence[Objective] = ()
) -> Advice:
    """For a run with a feasible solution. Without `objectives`, rates take all for numbers."""
    leader = int(standings.rows(0, 1)[0])
    front, model = archive.best_front(state).distinct(), state.value_model
    choosable = state.population.solutions.take(np.array([leader])).joined(front)
    costs = choosable.objectives
    bounds = column_bounds(np.vstack((archive.bounds_of(state, costs), costs[0])))
    extremes = np.array([costs.argmin(axis=0), costs.argmax(axis=0)])
    ranges = np.take_along_axis(choosable.raw_objectives, extremes, axis=0)
    insight = (
        _insight(state, person, model, leader, front.objectives, bounds, objectives)
        if model
        else None
    )
    return Advice(ranges, insight, _basis(insight, standings), _shortlist(state, standings))


def _basis(insight: Insight | None, standings: Standings) -> Basis:
    if insight is None:
        return Basis.BALANCED
    if standings.is_overruled():
        return Basis.ASPIRATION if standings.is_led_by_wish() else Basis.PREFERRED
    own, *others = (chance or 0 for chance in insight.chances)
    return Basis.SAFEST if max(others, default=0) > own else Basis.BEST_FIT


def _shortlist(state: RunState, standings: Standings) -> dict[int, float | None]:
    size, model = state.settings.shortlist_size, state.value_model
    if size == 1:
        return {}
    costs, depth = (
        state.population.solutions.objectives,
        FIRST_PAGE if state.settings.searches() else size,
    )
    rows = standings.rows(0, min(depth, state.population.feasible_count))
    rows = rows[without_twins(state, costs[rows], len(rows))[:size]]
    listed = costs[rows]
    if model is None or model.value_draws(listed[:1]).shape[1] == 1:
        return dict.fromkeys(rows.tolist())
    return dict(zip(rows.tolist(), shortlist.chances(state, model, listed).tolist(), strict=True))


def _insight(
    state: RunState,
    person: Participant,
    model: ValueModel,
    leader: int,
    front: Floats,
    bounds: Floats,
    objectives: Sequence[Objective],
) -> Insight:
    costs = state.population.solutions.objectives
    best = costs[leader]
    contenders = np.concatenate((best[None], front[model.regrets(front).rows]))
    draws = model.value_draws(contenders)
    has_doubt = draws.shape[1] > 1
    regrets = unit_scaled(-draws)

    # Only members of the population can be named in an answer, so only they are offered.
    leading = np.flatnonzero(state.population.fronts == 0)
    members = dict(zip(row_keys(costs[leading]), leading.tolist(), strict=True))
    rows = np.array([leader, *(members.get(key, -1) for key in row_keys(contenders[1:]))])
    listed = _runners_up(unit_scaled(contenders.clip(*bounds)), regrets, np.flatnonzero(rows >= 0))
    wins = np.bincount(regrets[listed].argmin(axis=0), minlength=len(listed))
    order = [0, *(1 + (-wins[1:]).argsort(kind="stable"))]

    shares = importance_draws(model, best, bounds)
    importances = shares.sum(axis=1) / max(shares.sum(), 1e-300)
    # A single value function that ignores an objective, or prefers it worse, is too rough to read.
    is_sound = has_doubt or importances[bounds[0] < bounds[1]].all()
    is_sound = is_sound and not person.is_inconsistent
    is_readable = model.knows_trade_offs and is_sound and importances.any()
    numeraire = _numeraire(importances, objectives)
    graded = [i for i, objective in enumerate(objectives) if objective.grades]
    has_rates = is_readable and numeraire not in graded
    ids = [preference.id for preference in in_force(person.log)]
    # A lone answer has no others to contradict, so it is never called a slip.
    doubts = person.learner.slip_chances(person.history()) if len(ids) > 1 else {}
    slips = sorted(doubts.items(), key=lambda slip: -slip[1])
    return Insight(
        rows[listed[order]].tolist(),
        (wins[order] / wins.sum()).tolist() if has_doubt else [None] * len(listed),
        learning.expected_loss(state, model, best, front) if has_doubt else None,
        importances.tolist() if is_readable else [],
        numeraire,
        _rates(model, best, bounds, numeraire, graded) if has_rates else [],
        {ids[place]: chance if has_doubt else None for place, chance in slips if chance > _SUSPECT},
        list(map(tuple, np.quantile(shares, _LIKELY, axis=1).T.tolist())) if has_doubt else [],
    )


def _runners_up(points: Floats, regrets: Floats, offered: Indices) -> Indices:
    """Row 0, then greedily the distinct row that most lowers the expected regret of the list."""
    listed = [0]
    for _ in range(_RUNNERS_UP):
        offered = offered[np.abs(points[offered] - points[listed[-1]]).max(axis=1) >= _DISTINCT]
        if not len(offered):
            break
        left = np.minimum(regrets[offered], regrets[listed].min(axis=0)).mean(axis=1)
        listed.append(int(offered[np.lexsort((regrets[offered].mean(axis=1), left))[0]]))
    return np.array(listed)


def _swings(model: ValueModel, best: Floats, ends: Floats) -> Floats:
    """(objectives, draws): swing weights, the value lost as one objective goes from end to end."""
    alone = np.eye(len(best), dtype=np.bool_)
    before, after = np.split(
        model.value_draws(np.concatenate(np.where(alone, ends[:, None], best))), 2
    )
    return np.where((ends[0] < ends[1])[:, None], np.maximum(before - after, 0), 0)


def importance_draws(model: ValueModel, best: Floats, bounds: Floats) -> Floats:
    """(objectives, draws)"""
    swings = _swings(model, best, bounds)
    shares: Floats = swings / np.maximum(swings.sum(axis=0), 1e-300)
    return shares


def _numeraire(importances: Floats, objectives: Sequence[Objective]) -> int:
    """The most important of the objectives in whose unit an amount is easiest to grasp."""
    awkwardness = np.zeros(len(importances))
    for i, objective in enumerate(objectives):
        awkwardness[i] = 2 * bool(objective.grades) + (objective.target is not None)
    return int(np.lexsort((-importances, awkwardness, importances == 0))[0])


def _rates(
    model: ValueModel, best: Floats, bounds: Floats, numeraire: int, graded: list[int]
) -> list[Rate]:
    reach = 2 * _WINDOW * (bounds[1] / 2 - bounds[0] / 2)
    with np.errstate(all="ignore"):
        ends = np.array([best - reach, best + reach]).clip(*bounds)
        # One whole step: down from the solution's grade or, at the worst, up to the next.
        ends[1, graded] = np.minimum(best + 1, bounds[1])[graded]
        ends[0, graded] = np.maximum(ends[1] - 1, bounds[0])[graded]
        slopes = _swings(model, best, ends) / (ends[1] - ends[0])[:, None]
        ratios = slopes / slopes[numeraire]
    rates = []
    for objective, drawn in enumerate(ratios):
        known = drawn[np.isfinite(drawn)]
        if objective != numeraire and 2 * len(known) > len(drawn):
            low, middle, high = np.quantile(known, (_LIKELY[0], 0.5, _LIKELY[1])).tolist()
            grade = round(-ends[0, objective]) if objective in graded else None
            rates.append(Rate(objective, middle, (low, high) if len(drawn) > 1 else None, grade))
    return rates

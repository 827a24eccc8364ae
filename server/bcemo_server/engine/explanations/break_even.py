"""The round figure at which a runner-up would overtake the leader, with all else as it is."""

import math

import numpy as np

from bcemo_server.arrays import Floats, Mask, column_bounds, row_keys
from bcemo_server.engine.population import archive
from bcemo_server.engine.state import RunState
from bcemo_server.preferences.value_model import ValueModel
from bcemo_server.problems.criteria import Criteria
from bcemo_server.search.population import Solutions

# A figure may pass the best known one by this share of the range. Further out, the answers say
# too little of what it would be worth.
_REACH = 0.5
_SHARES_OF_THE_WAY = np.geomspace(1e-4, 1, 48)  # Tried first, to find the size of the change.
_MARGIN = 1e-5  # Of a value. It is well above rounding in single precision.
_MOST_DECIMALS = 4  # Figures that need more are taken for measurements, which have no last digit.


def decimals_of(column: Floats) -> int | None:
    """How many decimals the figures were written with."""
    known = column[np.isfinite(column)]
    with np.errstate(all="ignore"):
        return next((d for d in range(_MOST_DECIMALS + 1) if (known.round(d) == known).all()), None)


def is_held_back(state: RunState, leader: Solutions, rival: Solutions) -> bool:
    """Whether a statement keeps `rival` behind `leader`, whatever their values."""
    if wish := state.statements.wish:
        leader_meets, rival_meets = wish.aspiration.is_met_by(leader.joined(rival).objectives)
        if not rival_meets if leader_meets else wish.is_last_word:
            return True
    if not (precedence := state.statements.precedence):
        return False
    places = {key: place for place, key in enumerate(row_keys(precedence.named.variables))}
    first, second = map(places.get, row_keys(leader.joined(rival).variables))
    return first is not None and second is not None and bool(precedence.beats[first, second])


class BreakEven:
    """For a `leader` that no statement has put first."""

    def __init__(
        self, state: RunState, model: ValueModel, criteria: Criteria, leader: Solutions
    ) -> None:
        self._state, self._model, self._criteria, self._leader = state, model, criteria, leader
        value = model.values(leader.objectives).item()
        self._value_to_beat = value + _MARGIN * (1 + abs(value))
        self._front, pool = archive.best_front(state), archive.pool(state)
        self._lowest, self._highest = column_bounds(criteria.without_gaps(pool.raw_objectives))
        # A search holds poor designs too, whose figures say nothing of what is within reach.
        known = self._front if state.settings.searches_on() else pool
        self._known = criteria.without_gaps(known.joined(leader).raw_objectives)
        self._decimals = list(map(decimals_of, self._known.T))

    def figure(self, rival: Solutions, objective: int) -> float | None:
        """None if no figure within reach would do."""
        start = self._criteria.without_gaps(rival.raw_objectives)[0, objective]
        end, decimals = self._furthest(objective), self._decimals[objective]
        with np.errstate(all="ignore"):
            tried = start + (end - start) * _SHARES_OF_THE_WAY
        if start == end or not np.isfinite(tried).all():
            return None
        if not (wins := self._overtakes(rival, objective, tried)).any():
            return None
        if not (change := abs(tried[wins.argmax()] - start)):
            return None
        # Two digits of the change are enough, and a figure has no more decimals than its column.
        digits = min(1 - math.floor(math.log10(change)), 300 if decimals is None else decimals)
        tried = _round_figures(start, end, digits)
        wins = self._overtakes(rival, objective, tried) if len(tried) else wins[:0]
        return float(tried[wins.argmax()]) if wins.any() else None

    def is_unmatched(self, objective: int, figure: float) -> bool:
        """Whether it is past the best figure that any known solution has."""
        is_outside = not self._lowest[objective] <= figure <= self._highest[objective]
        return is_outside and self._criteria.objectives[objective].target is None

    def _furthest(self, objective: int) -> float:
        described, column = self._criteria.objectives[objective], self._known[:, objective]
        if described.grades:
            return len(described.grades) - 1
        if described.target is not None:
            return described.target
        low, high = float(column.min()), float(column.max())
        reach = _REACH * (high - low)
        if not described.maximize:
            return max(low - reach, low / 2 if low >= 0 else -math.inf)  # No price nears 0.
        ceiling = 100 if described.unit == "%" and high <= 100 else math.inf
        return min(high + reach, ceiling if high > 0 else high / 2)

    def _overtakes(self, rival: Solutions, objective: int, figures: Floats) -> Mask:
        """By the rules of the ranking, with each of `figures` in place of the rival's own."""
        copies = rival.take(np.zeros(len(figures), np.intp))
        copies.raw_objectives[:, objective] = figures
        costs = copies.objectives
        costs[:] = self._criteria.costs(copies.raw_objectives)
        wins: Mask = self._model.values(costs) > self._value_to_beat
        if not self._model.respects_dominance:  # Such a ranking goes by front first.
            wins |= _dominates(costs, self._leader.objectives)
            wins &= [not _dominates(self._front.objectives, point).any() for point in costs]
        return wins & self._state.feasibility.met_by(copies)


def _dominates(costs: Floats, others: Floats) -> Mask:
    return np.asarray((costs <= others).all(axis=1) & (costs < others).any(axis=1))


def _round_figures(start: float, end: float, digits: int) -> Floats:
    """Those with that many decimals, from just past `start`, for three digits of change or less."""
    steps = math.copysign(10.0**-digits, end - start) * np.arange(111)
    figures = np.array([round(float(figure), digits) for figure in round(start, digits) + steps])
    is_between = (min(start, end) <= figures) & (figures <= max(start, end)) & (figures != start)
    return np.asarray(figures[is_between] + 0.0)

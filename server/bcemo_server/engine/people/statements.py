"""What a person has said deliberately, and how much of it still stands.

An answer to a query may be a slip, and so is only evidence for the learner. A volunteered ranking
or an aspiration is meant, and binds the ranking until something later contradicts it, or a
table's rows change so that it may no longer hold.
"""

import functools
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Mask, are_alike, row_keys
from bcemo_server.engine.people.log import Preference
from bcemo_server.preferences.answers import Aspiration, Comparisons, Feedback, Ranking, Skip
from bcemo_server.search.population import Solutions

_MOST_DELIBERATE_PAIRS = 20  # More comparisons in one answer are a data set, with its slips.
_MOST_NAMED = 300  # Only the solutions named most lately are bound, which bounds the time.


class Wish(Struct, frozen=True):
    """The latest aspiration."""

    aspiration: Aspiration
    front_bounds: Floats
    is_last_word: bool  # Whether only skips have followed it.

    def shortfalls(self, objectives: Floats) -> Floats:
        return self.aspiration.shortfalls(objectives, self.front_bounds)


class Precedence(Struct, frozen=True):
    """Which solutions were preferred to which, directly or through others. It has no cycle."""

    named: Solutions  # The latest first.
    beats: Mask  # (named, named)
    front_bounds: Floats  # At the latest statement.


class Statements(Struct, frozen=True):
    precedence: Precedence | None = None
    wish: Wish | None = None
    firm_ids: frozenset[str] = frozenset()  # Of the answers that a learner must not doubt.
    replaced_ids: frozenset[str] = frozenset()  # Of the aspirations before the latest.
    lapsed_ids: frozenset[str] = frozenset()  # Of those that changed rows keep from binding.

    def applied_to(self, preference: Preference, feedback: Feedback) -> Feedback:
        if preference.id in self.replaced_ids:
            return replace(feedback, answer=Comparisons(()))
        return replace(feedback, firm=True) if preference.id in self.firm_ids else feedback


def statements(answers: Sequence[Preference], corrected: Solutions | None = None) -> Statements:
    """From the answers in force, oldest first, and the present values of any rows that changed."""
    aspirations = [p for p in answers if isinstance(p.answer, Aspiration)]
    deliberate = [p for p in reversed(answers) if is_deliberate(p)]
    order, wish, firm_ids = _Order(deliberate, corrected), None, set()
    for place in reversed(range(len(answers) if deliberate or aspirations else 0)):
        preference = answers[place]
        if isinstance(preference.answer, Aspiration):
            if preference is aspirations[-1]:
                wish = _standing_wish(preference, preference.answer, answers[place + 1 :])
        elif deliberate and order.admits(preference, wish):
            firm_ids.add(preference.id)
    replaced_ids = frozenset(preference.id for preference in aspirations[:-1])
    lapsed_ids = frozenset(order.lapsed_ids)
    return Statements(order.precedence(), wish, frozenset(firm_ids), replaced_ids, lapsed_ids)


def is_deliberate(preference: Preference) -> bool:
    answer = preference.answer
    is_short = isinstance(answer, Comparisons) and len(answer.judged) <= _MOST_DELIBERATE_PAIRS
    return not preference.was_asked() and (is_short or isinstance(answer, Ranking))


def _standing_wish(
    preference: Preference, aspiration: Aspiration, later: Sequence[Preference]
) -> Wish | None:
    """None once a later answer prefers a solution that misses it to one that meets it."""
    if preference.origin:  # It was a wish about another run's solutions.
        return None
    for other in later:
        meets = aspiration.is_met_by(other.solutions.objectives).tolist()
        if any(meets[p.worse] > meets[p.better] and not p.tie for p in other.pairs()):
            return None
    is_last_word = all(isinstance(other.answer, Skip) for other in later)
    return Wish(aspiration, preference.front_bounds, is_last_word)


class _Order:
    """A transitive order, which takes in answers from the latest back, so that the later wins."""

    def __init__(self, deliberate: Sequence[Preference], corrected: Solutions | None) -> None:
        self._corrected, self.lapsed_ids = corrected, set[str]()
        self._own = [preference for preference in deliberate if not preference.origin]
        keys = dict.fromkeys(key for p in deliberate for key in _keys(p.solutions))
        self._nodes = dict(zip(keys, range(_MOST_NAMED), strict=False))
        self._reaches = np.eye(len(self._nodes), dtype=np.bool_)
        self._denied = np.zeros_like(self._reaches)  # By an answer that was taken in before.

    def admits(self, preference: Preference, later_wish: Wish | None) -> bool:
        """Takes in the answer, and says whether it binds in full and some taste could give it."""
        nodes = [self._nodes.get(key, -1) for key in _keys(preference.solutions)]
        pairs = [p for p in preference.pairs() if min(nodes[p.better], nodes[p.worse]) >= 0]
        for better, worse, tie in pairs:
            self._denied[nodes[worse], nodes[better]] = True
            self._denied[nodes[better], nodes[worse]] |= tie
        if not is_deliberate(preference):
            return False
        costs = preference.solutions.objectives
        misses = np.zeros(len(costs))
        if later_wish:
            is_met = later_wish.aspiration.is_met_by(costs)
            misses = np.where(is_met, -np.inf, later_wish.shortfalls(costs))
        is_firm, (has_worsened, has_improved) = bool(pairs), self._changes(preference)
        for better, worse, _ in (pair for pair in pairs if not pair.tie):
            # A pair that has lapsed is still firm evidence about the values that were shown.
            if has_lapsed := has_worsened[better] or has_improved[worse]:
                self.lapsed_ids.add(preference.id)
            is_firm &= misses[better] <= misses[worse] and (
                has_lapsed or self._adds(nodes[better], nodes[worse])
            )
            is_firm &= (costs[better] < costs[worse]).any()
        return bool(is_firm)

    def precedence(self) -> Precedence | None:
        """Among the run's own solutions."""
        if not self._own or np.count_nonzero(self._reaches) == len(self._nodes):
            return None
        named = functools.reduce(Solutions.union, (p.solutions for p in self._own[:_MOST_NAMED]))
        named = named if self._corrected is None else self._corrected.union(named)
        nodes = np.array([self._nodes.get(key, -1) for key in _keys(named)])
        rows = np.flatnonzero(nodes >= 0)
        beats = self._reaches[np.ix_(nodes[rows], nodes[rows])] & ~np.eye(len(rows), dtype=np.bool_)
        return Precedence(named.take(rows), beats, self._own[0].front_bounds)

    def _changes(self, preference: Preference) -> Mask:
        """(2, solutions): whether each is now worse in any way, and whether it is better in any."""
        then, changes = preference.solutions, np.zeros((2, len(preference.solutions)), np.bool_)
        if self._corrected is not None and not preference.origin:
            rows = self._corrected.rows_of(then)
            then, now = then.take(np.flatnonzero(rows >= 0)), self._corrected.take(rows[rows >= 0])
            # What a gap counts as may have changed too, but the person judged the gap itself.
            differs = ~are_alike(now.raw_objectives, then.raw_objectives)
            ways = np.array([now.objectives > then.objectives, now.objectives < then.objectives])
            changes[:, rows >= 0] = (ways & differs).any(axis=2)
        return changes

    def _adds(self, better: int, worse: int) -> bool:
        if not self._reaches[better, worse]:
            implied = np.ix_(self._reaches[:, better], self._reaches[worse])
            if self._reaches[worse, better] or self._denied[implied].any():
                return False
            self._reaches[implied] = True
        return True


def _keys(solutions: Solutions) -> list[bytes]:
    """Solutions from elsewhere have no variables, and are known by their objectives."""
    return row_keys(solutions.variables if solutions.variables.size else solutions.objectives)

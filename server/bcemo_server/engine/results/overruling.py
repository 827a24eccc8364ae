"""Moves solutions up a ranking, as far as the person's deliberate statements demand."""

from collections.abc import Callable

import numpy as np

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.engine.people.statements import Precedence, Statements, Wish
from bcemo_server.search.population import Population, Solutions

# A search makes near-copies, which a person cannot tell apart. Within this share of each range
# they count as one solution. It is half the distance that sets a runner-up apart.
_ALIKE = 0.025


class Overruling:
    """Rows are those of the population. Only feasible ones move."""

    def __init__(self, population: Population, said: Statements, has_near_copies: bool) -> None:
        self.wished = np.empty(0, np.intp)  # These go before all others.
        self._ahead: dict[int, Indices] = {}  # The rows that must go before each.
        self._alike = _ALIKE * has_near_copies
        if population.feasible_count and (said.wish or said.precedence):
            feasible = population.solutions.head(population.feasible_count)
            if said.wish:
                self.wished = np.flatnonzero(self._granting(said.wish, feasible.objectives))
            if said.precedence:
                self._follow(said.precedence, feasible)

    def movable_rows(self) -> Indices:
        return np.unique(np.concatenate((self.wished, *self._ahead.values())))

    def applied(self, leading: Indices, in_order: Callable[[Indices], Indices]) -> Indices:
        """The start of the ranking, given its start by the learner, who can put rows `in_order`."""
        if not self._ahead and not len(self.wished):
            return leading
        placed: dict[int, None] = {}
        begun: set[int] = set()

        def place(rows: Indices) -> None:
            for row in rows.tolist():
                if row not in begun:
                    begun.add(row)
                    if row in self._ahead:
                        place(in_order(self._ahead[row]))
                    placed[row] = None

        place(np.concatenate((in_order(self.wished), leading)))
        return np.fromiter(placed, np.intp, len(placed))

    def _granting(self, wish: Wish, costs: Floats) -> Mask:
        is_met = wish.aspiration.is_met_by(costs)
        if is_met.any() or not wish.is_last_word:
            return is_met
        shortfalls = wish.shortfalls(costs)
        is_nearest: Mask = shortfalls <= shortfalls.min() + self._alike
        return is_nearest

    def _follow(self, precedence: Precedence, feasible: Solutions) -> None:
        costs, named = feasible.objectives, precedence.named.objectives
        rows = feasible.rows_of(precedence.named)
        beats = precedence.beats & (rows >= 0)[:, None]
        is_free = np.ones(len(costs), np.bool_)  # Whether no statement has placed it.
        is_free[rows[(rows >= 0) & (beats.any(axis=0) | beats.any(axis=1))]] = False
        for winner in np.flatnonzero(beats.any(axis=1)):
            # Whatever dominates a preferred solution moves up with it, unless the person has
            # preferred it to just such a one, and so must care about something else.
            if not _dominating(named[beats[winner]], named[winner]).any():
                self._put(np.flatnonzero(is_free & _dominating(costs, named[winner])), rows[winner])
        is_free[self.movable_rows()] = False
        for loser in np.flatnonzero(beats.any(axis=0)):
            winners = beats[:, loser]
            behind = [rows[loser]] if rows[loser] >= 0 else []
            if self._alike:
                distances = _distances(costs, named[loser], precedence.front_bounds)
                reach = min(self._alike, distances[rows[winners]].min() / 2)
                behind += np.flatnonzero(is_free & (distances < reach)).tolist()
            for row in behind:
                self._put(rows[winners], row)

    def _put(self, ahead: Indices, row: int) -> None:
        if row in self.wished:  # A statement against the wish would have ended it.
            ahead = np.intersect1d(ahead, self.wished)
        self._ahead[int(row)] = np.union1d(self._ahead.get(int(row), ahead), ahead)


def _dominating(costs: Floats, point: Floats) -> Mask:
    return np.asarray((costs <= point).all(axis=1) & (costs < point).any(axis=1))


def _distances(costs: Floats, point: Floats, bounds: Floats) -> Floats:
    """The largest difference on any objective, as a share of its range."""
    spans = bounds[1] / 2 - bounds[0] / 2
    with np.errstate(over="ignore"):
        shares = np.abs(costs / 2 - point / 2) / np.where(spans > 0, spans, np.inf)
    distances: Floats = shares.max(axis=1)
    return distances

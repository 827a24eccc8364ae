"""The likelihood: a choice follows the logit of the costs or, in a lapse, is made at random."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bcemo_server.arrays import Singles
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.bayesian.choices import all_choices
from bcemo_server.preferences.bayesian.frame import Frame
from bcemo_server.preferences.bayesian.points import Points
from bcemo_server.preferences.bayesian.tastes import Tastes

_CLEAR_GAP = 0.005  # Going against a smaller cost than this is no slip.


class Evidence:
    """The choices of a history, at least one, as arrays."""

    def __init__(self, history: Sequence[Feedback], frame: Frame) -> None:
        places, made = zip(*all_choices(history), strict=True)
        self.answers = np.array(places)  # Of each choice, its place in the history.
        sizes = np.array([len(choice.losers) for choice in made])
        self._starts = sizes.cumsum() - sizes

        # A solution that is shown again is valued once.
        shown, rows = np.unique(
            np.concatenate([feedback.objectives for feedback in history]),
            axis=0,
            return_inverse=True,
        )
        self._points = Points.of(frame.scaled(shown))
        offsets = np.cumsum([0, *(len(feedback.objectives) for feedback in history)])
        offsets = offsets[self.answers].repeat(sizes)
        self._winners = rows[offsets + np.repeat([choice.winner for choice in made], sizes)]
        self._losers = rows[offsets + [loser for choice in made for loser in choice.losers]]

        # A person judges differences against what is on offer at the time.
        bounds = frame.scaled(np.array([feedback.front_bounds for feedback in history]))
        extents = (bounds[:, 1] - bounds[:, 0]).mean(axis=1)
        self._extents = _column(np.where(extents > 0, extents, 1)[self.answers].repeat(sizes))
        self._vagueness = _column(np.repeat([choice.vagueness for choice in made], sizes))
        self._blur_shares = _column(np.repeat([choice.blur_share for choice in made], sizes))
        self._lapse_shares = _column([choice.lapse_share for choice in made])
        # No particle may agree with an emphatic answer, and then none could find its way there.
        self.ends_emphatically = made[-1].blur_share < 1
        self._guesses = _column(1 / (sizes + 1))

    def log_likelihoods(self, tastes: Tastes) -> Singles:
        """(choices, particles)"""
        odds = self._gaps(tastes)
        odds /= tastes.blur * self._blur_shares + self._vagueness
        np.exp(odds.clip(-30, 50, out=odds), out=odds)
        if len(odds) > len(self._starts):
            odds = np.add.reduceat(odds, self._starts)
        lapses = tastes.lapse * self._lapse_shares
        return np.asarray(np.log((1 - lapses) / (1 + odds) + lapses * self._guesses), np.float32)

    def slip_chances(self, tastes: Tastes) -> dict[int, float]:
        """For each answer, the share of `tastes` that clearly go against a firm part of it."""
        against = (self._gaps(tastes) > _CLEAR_GAP) & (self._vagueness == 0)
        answers, firsts = np.unique(self.answers, return_index=True)
        chances = np.logical_or.reduceat(against, self._starts[firsts]).mean(axis=1)
        return dict(zip(answers.tolist(), chances.tolist(), strict=True))

    def _gaps(self, tastes: Tastes) -> Singles:
        """Each winner's cost less that of each of its losers."""
        costs = tastes.costs(self._points)
        gaps: Singles = costs.take(self._winners, axis=0)
        gaps -= costs.take(self._losers, axis=0)
        gaps /= self._extents
        return gaps


def _column(values: ArrayLike) -> Singles:
    return np.asarray(values, np.float32)[:, None]

"""The likelihood of a person's choices: a multinomial logit with lapses.

P(choice) = (1 - lapse rate) * softmax(-costs / noise scale)[winner] + lapse rate / options
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bcemo_server.arrays import Floats, Singles, distinct_rows
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.bayesian.choices import all_choices
from bcemo_server.preferences.bayesian.prior.features import Features
from bcemo_server.preferences.bayesian.prior.tastes import Tastes
from bcemo_server.preferences.bayesian.scale import ObjectiveScale

_SLIP_COST = 0.005  # A choice is a slip if its winner costs this much more than a loser.
# An answer of several choices is a slip if over this share of its pairs are, as is one pair of a
# ranking of three. Few tastes explain all of a long ranking.
_SLIPPED_SHARE = 0.3
_LOGIT_BOUNDS = (-30, 50)  # Keep exp from underflow and overflow in single precision.


class Likelihood:
    """Of the choices in a history, which must hold at least one.

    A choice has one pair for each of its losers. Arrays over the pairs go choice by choice.
    """

    def __init__(self, history: Sequence[Feedback], scale: ObjectiveScale) -> None:
        places, choices = zip(*all_choices(history), strict=True)
        self.answer_places = np.array(places)  # (choices,): places in the history
        sizes = np.array([len(choice.losers) for choice in choices])
        self._first_pairs = sizes.cumsum() - sizes

        # A solution that is shown again is valued once.
        shown, rows = distinct_rows(np.concatenate([feedback.objectives for feedback in history]))
        self._features = Features.of(scale.scaled(shown))
        offsets = np.cumsum([0, *(len(feedback.objectives) for feedback in history)])
        offsets = offsets[self.answer_places].repeat(sizes)
        self._winners = rows[offsets + np.repeat([choice.winner for choice in choices], sizes)]
        self._losers = rows[offsets + [loser for choice in choices for loser in choice.losers]]

        # A person judges a difference against the range of the front at the time of the answer.
        bounds = scale.scaled(np.array([feedback.front_bounds for feedback in history]))
        ranges = (bounds[:, 1] - bounds[:, 0]).mean(axis=1)
        self._ranges = _column(np.where(ranges > 0, ranges, 1)[self.answer_places].repeat(sizes))

        reliabilities = [choice.reliability for choice in choices]
        self._noise_factors = _column(np.repeat([r.noise_factor for r in reliabilities], sizes))
        self._extra_noise = _column(np.repeat([r.extra_noise for r in reliabilities], sizes))
        self._lapse_factors = _column([r.lapse_factor for r in reliabilities])
        counts = [count for c in choices for count in c.multiplicities or [1] * len(c.losers)]
        self._multiplicities = _column(counts)
        option_counts = np.add.reduceat(counts, self._first_pairs) + 1
        self._guess_chances = _column(1 / option_counts)
        self.log_chance_of_guesses = float(-np.log(option_counts).sum())

    def log_likelihoods(self, tastes: Tastes) -> Singles:
        """(choices, particles)"""
        # In place: cost differences become logits, and then the odds against the winner.
        odds = self._cost_differences(tastes)
        odds /= tastes.noise_scales * self._noise_factors + self._extra_noise
        np.exp(odds.clip(*_LOGIT_BOUNDS, out=odds), out=odds)
        if len(odds) > len(self._first_pairs):
            odds *= self._multiplicities
            odds = np.add.reduceat(odds, self._first_pairs)
        lapse_rates = tastes.lapse_rates * self._lapse_factors
        chances = (1 - lapse_rates) / (1 + odds) + lapse_rates * self._guess_chances
        return np.asarray(np.log(chances), np.float32)

    def slip_chances(self, tastes: Tastes) -> dict[int, float]:
        """By an answer's place, the share of `tastes` under which it is a slip.

        Ties and aspirations are only meant roughly, so they are never slips.
        """
        is_slip = (self._cost_differences(tastes) > _SLIP_COST) & (self._extra_noise == 0)
        places, first_choices, choice_counts = np.unique(
            self.answer_places, return_index=True, return_counts=True
        )
        starts = self._first_pairs[first_choices]
        shares = np.add.reduceat(is_slip * self._multiplicities, starts)
        shares /= np.add.reduceat(self._multiplicities, starts)
        chances = (shares > _SLIPPED_SHARE * (choice_counts[:, None] > 1)).mean(axis=1)
        return dict(zip(places.tolist(), chances.tolist(), strict=True))

    def _cost_differences(self, tastes: Tastes) -> Singles:
        """(pairs, particles): the winner's cost less the loser's, over the front's range."""
        costs = tastes.costs(self._features)
        differences: Singles = costs.take(self._winners, axis=0)
        differences -= costs.take(self._losers, axis=0)
        differences /= self._ranges
        return differences


def choice_chances(tastes: Tastes, scaled: Singles, front_range: float) -> Floats:
    """(options,): the chance that each of the `scaled` options is chosen from them all."""
    logits = -tastes.costs_in_blocks(scaled) / (tastes.noise_scales * (front_range or 1))
    chances = np.exp(logits - logits.max(axis=0), dtype=np.float64)
    lapse_rates = tastes.lapse_rates.astype(np.float64)
    chances *= (1 - lapse_rates) / chances.sum(axis=0)
    return np.asarray(chances.mean(axis=1) + lapse_rates.mean() / len(scaled))


def _column(values: ArrayLike) -> Singles:
    return np.asarray(values, np.float32)[:, None]

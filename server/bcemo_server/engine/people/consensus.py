"""A group's `ValueModel`: minus the average, or minus the worst, of its members' losses.

Members' posteriors are independent, so the nth draw of each makes one draw for the group.
"""

import functools
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices, farthest_first, unit_scaled
from bcemo_server.engine.people.voice import OwnScale, Reference, Voice
from bcemo_server.engine.settings import GroupRule
from bcemo_server.preferences.bayesian.value_model import round_robin_ranks
from bcemo_server.preferences.value_model import Regrets
from bcemo_server.search.feasibility import Feasibility
from bcemo_server.search.population import Population, Solutions
from bcemo_server.search.selection import feasible_front

_AUGMENTATION = 0.02  # The average's share in the fairest rule, which breaks that rule's ties.
# The front that sets the scale is sampled down to this many rows for all members together,
_REFERENCE_ROWS, _FEWEST_REFERENCE_ROWS = 30_000, 200  # but to no fewer than this many for each.
_ROWS_AT_ONCE = 2000  # Bounds the memory for valuing a large table.
_CONTENDERS = 300  # Of a larger front, only the best rows and the worst have their regrets taken.
_REPRESENTATIVES = 24  # This many members steer the search of a larger group.
_PROFILE_ROWS = 30  # On which members' losses are compared, to choose those.
_PLAUSIBLE_FAVOURITES = 50, 4  # The archive keeps this many, or this many for each member.


class Consensus:
    def __init__(
        self,
        voices: Sequence[Voice],
        rule: GroupRule,
        known: Population | Solutions,
        feasibility: Feasibility,
    ) -> None:
        """At least one of `voices` has a weight, and `known` is not empty."""
        self.voices = [voice for voice in voices if voice.weight]
        self.rule, self.known, self.feasibility = rule, known, feasibility
        weights = np.array([voice.weight for voice in self.voices])
        weights = weights / weights.max() * [voice.reliability for voice in self.voices]
        self.weights = weights / weights.sum()

    @functools.cached_property
    def reference(self) -> Reference:
        front = _front(self.known, self.feasibility)
        most = max(_REFERENCE_ROWS // len(self.voices), _FEWEST_REFERENCE_ROWS)
        if len(front) > most:
            spaced = np.linspace(0, len(front) - 1, most, dtype=np.intp)
            front = front[np.union1d(spaced, front.argmin(axis=0))]
        return Reference(np.unique(front, axis=0))

    @functools.cached_property
    def scales(self) -> list[OwnScale]:
        return [voice.scale(self.reference) for voice in self.voices]

    @property
    def knows_trade_offs(self) -> bool:
        return all(voice.model.knows_trade_offs for voice in self.voices)

    @property
    def respects_dominance(self) -> bool:
        return self.voices[0].model.respects_dominance

    def values(self, objectives: Floats) -> Floats:
        blocks = np.array_split(objectives, 1 + len(objectives) // _ROWS_AT_ONCE)
        return np.concatenate([self.value_draws(block).mean(axis=1) for block in blocks])

    def value_draws(self, objectives: Floats) -> Floats:
        losses = (scale.losses(objectives) for scale in self.scales)
        return -self._combined(losses, self.weights, self.weights)

    def sampled_values(self, objectives: Floats) -> Floats:
        return -self._sampled_losses(objectives)[0]

    def choice_chances(self, options: Floats, front_bounds: Floats) -> Floats | None:
        """The share of the members, by weight, who would pick each. Guesses are choices too."""
        shares = np.zeros(len(options))
        for voice in self.voices:
            if (chances := voice.model.choice_chances(options, front_bounds)) is None:
                return None
            shares += voice.weight * chances
        return shares / sum(voice.weight for voice in self.voices)

    def regrets(self, front: Floats) -> Regrets:
        rows = np.arange(len(front))
        if len(front) > _CONTENDERS:
            order = (-self.final_scores(front)).argsort(kind="stable")
            rows = np.sort(np.append(order[: _CONTENDERS - 1], order[-1]))
        return Regrets(rows, unit_scaled(-self.value_draws(front[rows])).astype(np.float32))

    def training_scores(self, objectives: Floats) -> Floats:
        """The group, each member, and the point between the two pick survivors in turn."""
        group, members = self._sampled_losses(objectives)
        mean = group.mean(axis=1)
        own = [losses.mean(axis=1) for losses in members]
        between = [np.hypot(mean.clip(0), one.clip(0)) for one in own]
        doubts = [losses[:, i % losses.shape[1]] for i, losses in enumerate(members)]
        # The round robin puts the sum of all in the place of its first column.
        pickers = np.column_stack((mean, mean, *own, *between, *doubts, group[:, : len(own) + 4]))
        return -round_robin_ranks(pickers.astype(np.float32)).astype(np.float64)

    def final_scores(self, objectives: Floats) -> Floats:
        return np.asarray(self.sampled_values(objectives).mean(axis=1))

    def plausible_favourites(self, front: Floats) -> Indices:
        least, each = _PLAUSIBLE_FAVOURITES
        count = max(least, each * len(self._representatives[0]))
        return (-self.training_scores(front)).argsort(kind="stable")[:count]

    def _sampled_losses(self, objectives: Floats) -> tuple[Floats, list[Floats]]:
        """The group's, and each representative's."""
        chosen, shares = self._representatives
        losses = [self.scales[member].sampled_losses(objectives) for member in chosen]
        return self._combined(losses, shares, self.weights[chosen]), losses

    def _combined(self, losses: Iterable[Floats], shares: Floats, weights: Floats) -> Floats:
        """The average goes by `shares`, which add up to 1, and the worst by `weights`."""
        average, worst = np.zeros(1), np.full(1, -np.inf)
        for loss, share, weight in zip(losses, shares, weights / weights.max(), strict=True):
            average = average + share * loss
            if self.rule is GroupRule.FAIREST:
                worst = np.maximum(worst, weight * loss)
        if self.rule is GroupRule.AVERAGE:
            return average
        return np.asarray((1 - _AUGMENTATION) * worst + _AUGMENTATION * average)

    @functools.cached_property
    def _representatives(self) -> tuple[Indices, Floats]:
        """Members with the most different tastes, and the share of the group nearest to each."""
        if len(self.voices) <= _REPRESENTATIVES:
            return np.arange(len(self.voices)), self.weights
        front = self.reference.front
        points = front[farthest_first(front, _PROFILE_ROWS)]
        profiles = np.array([scale.sampled_losses(points).mean(axis=1) for scale in self.scales])
        chosen = farthest_first(profiles, _REPRESENTATIVES)
        nearest = np.square(profiles[:, None] - profiles[chosen]).sum(axis=2).argmin(axis=1)
        return chosen, np.bincount(nearest, self.weights, len(chosen)).astype(float)


def _front(known: Population | Solutions, feasibility: Feasibility) -> Floats:
    """The front within the limits or, if that has no range, the nearest thing that has one."""
    if isinstance(known, Population):
        solutions, front = known.solutions, known.best_front().objectives
    else:
        solutions, front = known, feasible_front(known, feasibility).objectives
    if (front == front[:1]).all():
        front = feasible_front(solutions, replace(feasibility, limits=None)).objectives
    return solutions.objectives if (front == front[:1]).all() else front

"""The choice against one runner-up, in points of score."""

from dataclasses import dataclass

import numpy as np

from bcemo_server.arrays import Floats
from bcemo_server.engine.explanations.break_even import is_held_back
from bcemo_server.engine.explanations.contributions import contributions
from bcemo_server.engine.randomness import Use, generator
from bcemo_server.service.report.snapshot import Option, Snapshot

_NOISE = 0.05  # In points. Scores and contributions differ by less through rounding alone.
_MINOR = 0.1  # A sentence leaves out a criterion with less than this share of the largest effect.


@dataclass(frozen=True)
class Comparison:
    choice: Option
    rival: Option
    points: Floats | None  # For each objective, in the choice's favour. None without scores.
    chance: float | None  # That the person in fact prefers the rival.
    is_held_back: bool = False  # Whether a statement keeps the rival behind.

    @property
    def lead(self) -> float:
        """As a reader would work it out from the scores that are shown."""
        return round(float(self.choice.score_text or 0) - float(self.rival.score_text or 0), 1)

    @property
    def unexplained(self) -> float:
        """The points by which a rule of the ranking, and not the figures, has moved the scores."""
        gap = (self.choice.score or 0) - (self.rival.score or 0)
        rest = 0.0 if self.points is None else gap - float(self.points.sum())
        return rest if abs(rest) > _NOISE else 0.0

    @property
    def is_twin(self) -> bool:
        return bool((self.choice.solution.objectives == self.rival.solution.objectives).all())

    def advantages(self, of_rival: bool = False, main: bool = False) -> list[int]:
        """The objectives on which one is better, those with most effect first."""
        own, other = self.choice.solution.objectives[0], self.rival.solution.objectives[0]
        better = np.flatnonzero(other < own if of_rival else own < other)
        if self.points is not None and len(better):
            sizes = np.abs(self.points[better])
            order = (-sizes).argsort(kind="stable")
            better = better[order[sizes[order] >= _MINOR * sizes.max() * main]]
        return list(better.tolist())


def compare(snapshot: Snapshot, choice: Option, rival: Option) -> Comparison:
    if (model := snapshot.model) is None:
        return Comparison(choice, rival, None, None)
    costs = choice.solution.joined(rival.solution).objectives
    points = None
    if span := snapshot.standings.score_span():
        rng = generator(snapshot.state.settings.seed, Use.EXPLAINING, 0)
        points = contributions(model, costs[0], costs[1], rng) * 100 / span
    own, other = model.value_draws(costs)
    # Contradictory answers leave the learner surer than it has reason to be.
    has_doubt = len(own) > 1 and not snapshot.person.is_inconsistent
    is_open = (costs[1] < costs[0]).any()  # Otherwise no taste could prefer the rival.
    is_held = is_held_back(snapshot.state, choice.solution, rival.solution)
    chance = float((other > own).mean()) if has_doubt and is_open and not is_held else None
    return Comparison(choice, rival, points, chance, is_held)


def rounded_to_sum(parts: Floats, total: float) -> Floats:
    """To one decimal, by the largest remainders, so that a reader who adds them gets `total`."""
    tenths = np.floor(parts * 10)
    order = np.where(parts == 0, 1, tenths - parts * 10).argsort(kind="stable")
    missing = round(total * 10 - tenths.sum())
    tenths[order[: max(missing, 0)]] += 1
    tenths[np.abs(parts).argmax()] += round(total * 10 - tenths.sum())
    return tenths / 10

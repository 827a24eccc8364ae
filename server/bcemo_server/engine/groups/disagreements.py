"""The objectives on which members differ by more than the doubt about their tastes explains."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, Indices

# Two camps disagree if their importances are this far apart with this posterior chance.
_LEAST_GAP, _CREDIBILITY = 0.15, 0.9


class Camp(Struct, frozen=True):
    member_ids: list[str]
    importance: float


class Disagreement(Struct, frozen=True):
    objective: int
    more: Camp
    less: Camp


def disagreements(importances: Mapping[str, Floats]) -> list[Disagreement]:
    """From each member's draws (objectives, draws). The widest gap comes first."""
    if len(importances) < 2:
        return []
    names, found = list(importances), []
    for objective, draws in enumerate(np.stack(list(importances.values()), axis=1)):
        sides = _split(draws.mean(axis=1))
        gaps = draws[sides[0]].mean(axis=0) - draws[sides[1]].mean(axis=0)
        if (gaps >= _LEAST_GAP).mean() >= _CREDIBILITY:
            camps = (Camp([names[i] for i in side], float(draws[side].mean())) for side in sides)
            found.append(Disagreement(objective, *camps))
    return sorted(found, key=lambda one: one.less.importance - one.more.importance)


def _split(values: Floats) -> tuple[Indices, Indices]:
    """The high ones and the low ones, by Otsu's method: the most variance between the two."""
    order = values.argsort(kind="stable")
    sizes = np.arange(1, len(values))
    sums = (values[order] - values.mean()).cumsum()[:-1]
    cut = 1 + int((sums**2 / (sizes * sizes[::-1])).argmax())
    return np.sort(order[cut:]), np.sort(order[:cut])

"""Multiplies forms out."""

import heapq
from typing import NamedTuple

from bcemo_server.problems.formula.analysis.linear.forms import (
    CAN_FAIL,
    Form,
    OutOfReachError,
    total,
)

_MOST_STEPS = 1_000_000  # About a third of a second.


class Expansion(NamedTuple):
    weights: dict[Form, float]  # Of columns and nonlinear elements.
    constant: float

    def form(self) -> Form:
        return total(list(self.weights.values()), list(self.weights), self.constant)


class Expander:
    """Counts its work, since a few short formulas can stand for a vast dense matrix."""

    def __init__(self) -> None:
        self._steps = 0

    def __call__(self, form: Form) -> Expansion:
        weights: dict[Form, float] = {}
        root = total((1.0,), (form,))
        # The newest first, so that a shared sum is opened once, when its whole weight is known.
        sums, queue, constant = {root: 1.0}, [(-root.serial, root)], 0.0
        while queue:
            _, opened = heapq.heappop(queue)
            factor = sums.pop(opened)
            constant += factor * opened.constant
            self._count(len(opened.parts) + 2)
            for weight, part in zip(opened.weights, opened.parts, strict=True):
                if type(part) is not Form:
                    weights[part] = weights.get(part, 0.0) + factor * weight
                elif not part.parts:
                    constant += factor * weight * part.constant
                elif part in sums:
                    sums[part] += factor * weight
                else:
                    sums[part] = factor * weight
                    heapq.heappush(queue, (-part.serial, part))
        kept = {leaf: w for leaf, w in weights.items() if w or leaf.traits & CAN_FAIL}
        return Expansion(kept, constant)

    def _count(self, steps: int) -> None:
        self._steps += steps
        if self._steps > _MOST_STEPS:
            raise OutOfReachError

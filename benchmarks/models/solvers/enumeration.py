"""Whole fronts of discrete models, by enumeration or dynamic programming."""

import itertools
from collections.abc import Callable, Iterable, Iterator

import moocore
import numpy as np

from benchmarks.models.model import Model
from benchmarks.models.tastes import Floats, Taste

_BATCH = 50_000


def every_design(model: Model) -> Iterator[Floats]:
    """In batches. A permutation must be the model's first variable."""
    size = sum(column.kind == "permutation" for column in model.columns)
    others = list(itertools.product(*(column.levels for column in model.columns[size:])))
    designs = (order + rest for order in itertools.permutations(range(size)) for rest in others)
    while batch := list(itertools.islice(designs, _BATCH)):
        yield np.array(batch, float)


def efficient_orders(size: int, costs: Callable[[list[int], int], Floats]) -> Floats:
    """Dynamic programming over subsets (Held and Karp, 1962), keeping every non-dominated order.

    `costs(items, last)` is what `last` adds to each objective when it ends an order of `items`.
    """
    count = len(costs([0], 0))
    labels = [np.zeros((1, count + size))]  # For each subset, rows of costs and then the order.
    for subset in range(1, 2**size):
        items = [item for item in range(size) if subset >> item & 1]
        parts = [labels[subset ^ 1 << last].copy() for last in items]
        for last, part in zip(items, parts, strict=True):
            part[:, :count] += costs(items, last)
            part[:, count + len(items) - 1] = last
        rows = np.concatenate(parts)
        labels.append(rows[moocore.is_nondominated(rows[:, :count])])
    return labels[-1][:, count:]


class Enumeration:
    """`candidates` gives batches of designs, among which is the whole front."""

    def __init__(self, candidates: Callable[[Model], Iterable[Floats]] = every_design) -> None:
        self._candidates = candidates
        self._front: Floats | None = None

    def front(self, model: Model) -> Floats:
        if self._front is None:
            parts = [_efficient(model, batch) for batch in self._candidates(model)]
            self._front = _efficient(model, np.concatenate(parts))
        return self._front

    def __call__(self, model: Model, taste: Taste) -> Floats:
        front = self.front(model)
        return front[taste.sums(model.evaluate(front).objectives).argmin()]


def _efficient(model: Model, designs: Floats) -> Floats:
    evaluation = model.evaluate(designs)
    feasible = evaluation.feasible()
    costs = evaluation.objectives[feasible] * model.signs
    return designs[feasible][moocore.is_nondominated(costs)] if len(costs) else designs[:0]

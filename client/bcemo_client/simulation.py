"""Simulated decision makers, for trials and studies."""

import functools
import itertools
import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

from bcemo_client.arguments import checked
from bcemo_client.blocking import Run
from bcemo_client.errors import InvalidInputError
from bcemo_client.models.objectives import Objective
from bcemo_client.models.query import Query, Recorded
from bcemo_client.models.run_info import RunInfo
from bcemo_client.models.solution import Solution
from bcemo_formats.names import hint

# A solution's objectives: by name in a run, and otherwise any vector, such as a row of an array.
Objectives = Mapping[str, float] | Iterable[float]
# How much the person likes a solution with these objectives; higher is better.
ValueFunction = Callable[[Any], float]
Pairs = list[tuple[int, int]]
# The probability of judging this pair the wrong way round.
Noise = Callable[[Objectives, Objectives], float]


@checked
def inattention(gamma: float) -> Noise:
    """The BC-EMO paper's first noise model: each pair is misjudged with probability `gamma`."""
    if not 0 <= gamma <= 1:
        raise ValueError(f"gamma is a probability, so it must be from 0 to 1, not {gamma}")
    return lambda _first, _second: gamma


def confusion(gamma: float) -> Noise:
    """The BC-EMO paper's second noise model, in which similar solutions are confused more often.

    A pair is misjudged with probability `gamma` times the cosine between its objective vectors.
    """
    ceiling = inattention(gamma)

    def probability(first: Objectives, second: Objectives) -> float:
        if isinstance(first, Mapping) and isinstance(second, Mapping):
            one, other = list(first.values()), [second[name] for name in first]
        else:
            one, other = list(map(float, first)), list(map(float, second))
        one, other = (
            [0 if math.isnan(x) else x for x in values] for values in (one, other)
        )  # Gaps.
        lengths = math.hypot(*one) * math.hypot(*other)
        product = sum(a * b for a, b in zip(one, other, strict=True))
        return ceiling(first, second) * max(product / lengths, 0) if lengths else 0

    return probability


class SimulatedDecisionMaker:
    """Answers by a value function, either judging every pair shown or naming the best.

    `choose` and `compare` need no run, so that any other method can ask the same person.
    """

    @checked
    def __init__(
        self,
        value: ValueFunction,
        noise: Noise | None = None,
        *,
        answers: Literal["ranking", "best"] = "ranking",
        seed: int | None = None,
    ) -> None:
        self._value = value
        self._noise = noise
        self._answers = answers
        self._random = random.Random(seed)

    @checked
    def solve(self, run: Run) -> Solution:
        """Answers every query of `run`, and returns its recommendation."""
        for query in run.queries():
            self.answer(query)
        return run.finish()

    @checked
    def answer(self, query: Query[Recorded]) -> Recorded:
        """With the asyncio client, await the result."""
        shown = query.solutions
        options = [solution.objectives for solution in shown]
        if self._answers == "best":
            return query.choose(shown[self.choose(options)])
        if self._noise is None:
            values = list(map(self._value, options))
            order = sorted(range(len(shown)), key=lambda i: -values[i])
            tiers = itertools.groupby(order, values.__getitem__)
            return query.rank([shown[i] for i in tier] for _, tier in tiers)
        pairs, ties = ([(shown[a], shown[b]) for a, b in part] for part in self.compare(options))
        return query.compare(pairs, ties)

    def choose(self, options: Iterable[Objectives]) -> int:
        """The index of the one named best: the winner so far meets each next one in turn."""
        listed, values = self._valued(options)
        return functools.reduce(
            lambda *pair: self._judged(listed, values, *pair)[0], range(len(listed))
        )

    def compare(self, options: Iterable[Objectives]) -> tuple[Pairs, Pairs]:
        """Every pair of indices: those judged, as (better, worse), and those tied.

        Each pair is misjudged independently, so the answer may be intransitive.
        """
        listed, values = self._valued(options)
        pairs = list(itertools.combinations(range(len(listed)), 2))
        return (
            [self._judged(listed, values, a, b) for a, b in pairs if values[a] != values[b]],
            [(a, b) for a, b in pairs if values[a] == values[b]],
        )

    def _valued(self, options: Iterable[Objectives]) -> tuple[list[Objectives], list[float]]:
        if not (listed := list(options)):
            raise ValueError("there must be at least one option")
        return listed, list(map(self._value, listed))

    def _judged(
        self, options: Sequence[Objectives], values: Sequence[float], first: int, second: int
    ) -> tuple[int, int]:
        chance = self._noise(options[first], options[second]) if self._noise else 0
        is_misjudged = self._random.random() < chance
        first_wins = (values[first] >= values[second]) != is_misjudged
        return (first, second) if first_wins else (second, first)


def weights_by_objective(weights: Mapping[str, float], run: RunInfo) -> dict[Objective, float]:
    """Validates `weights` and keys them by objective. Names may be in any letter case."""
    checked = {}
    for name, weight in weights.items():
        if (objective := run.objective(name)) is None:
            advice = hint(name, (o.name for o in run.objectives))
            raise InvalidInputError(f'there is no objective "{name}" to weigh{advice}')
        if not 0 <= weight < math.inf:
            raise InvalidInputError(f'the weight of "{name}" must be 0 or more, not {weight}')
        checked[objective] = weight
    if not any(checked.values()):
        raise InvalidInputError("at least one weight must be above 0")
    return checked


@checked
def linear_taste(weights: Mapping[str, float], run: Run) -> ValueFunction:
    """A weighted sum of the objectives, each scaled to its range on the run's present front.

    What is better is respected, and units do not matter. Grades are taken to be equal steps, and a
    gap to be the worst value of its column. Call it once the run has its first query.
    """
    solutions, terms = run.population(), []
    for objective, weight in weights_by_objective(weights, run.info).items():
        cost = _cost_in(objective, solutions)
        column = [cost(solution.objectives) for solution in solutions if solution.front == 0]
        if span := max(column, default=0) - min(column, default=0):
            terms.append((weight / span, cost))
    return lambda objectives: -sum(factor * cost(objectives) for factor, cost in terms)


def _cost_in(objective: Objective, solutions: Sequence[Solution]) -> ValueFunction:
    name = objective.name
    known = (s.objectives[name] for s in solutions if not math.isnan(s.objectives[name]))
    worst = 0 if objective.grades else max(known, key=objective.cost, default=0)
    return lambda values: objective.cost(worst if math.isnan(values[name]) else values[name])

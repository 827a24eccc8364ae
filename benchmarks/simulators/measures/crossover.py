"""The two strategies side by side, at budgets where evolution may overtake the surrogate."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from benchmarks.common import print_table
from benchmarks.simulators.cases import cases
from benchmarks.simulators.measures import ours
from benchmarks.simulators.simulator import Simulator


def print_crossover(
    simulators: Mapping[str, Simulator], budgets: Sequence[int], seed_count: int
) -> None:
    def cells(budget: int) -> Iterator[str]:
        todo = cases(simulators, [budget], seed_count)
        figures = [
            np.array([result for _, result in ours.results(simulators, todo, strategy)]).T
            for strategy in ours.STRATEGIES
        ]
        for regrets, milliseconds in figures:
            yield f"{regrets.mean():.2f}%, {np.median(regrets):.2f}%, {milliseconds.mean():.1f} ms"
        surrogate, evolution = (regrets for regrets, _ in figures)
        yield f"{(evolution < surrogate).sum()} of {len(todo)}"

    print("Each cell has the mean regret, the median regret, and the CPU time for each design.")
    headings = ["Evaluations", *map(str.capitalize, ours.STRATEGIES), "Runs that evolution wins"]
    print_table(headings, ([budget, *cells(budget)] for budget in budgets))

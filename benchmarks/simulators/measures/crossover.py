"""The two strategies' recorded results, at budgets up to where evolution may overtake."""

from collections.abc import Iterator

import numpy as np

from benchmarks.common import print_table
from benchmarks.simulators import results
from benchmarks.simulators.measures.ours import STRATEGIES


def print_crossover() -> None:
    recorded = [results.read(strategy) for strategy in STRATEGIES]
    budgets = sorted({case.budget for runs in recorded for case in runs})
    # Large budgets are measured on fewer cases, so every cell keeps to those that all cells have.
    cases = set.intersection(
        *(
            {case._replace(budget=0) for case in runs if case.budget == budget}
            for runs in recorded
            for budget in {case.budget for case in runs}
        )
    )

    def cells(budget: int) -> Iterator[str]:
        for runs in recorded:
            found = [runs.get(case._replace(budget=budget)) for case in cases]
            if None in found:
                yield ""
                continue
            regrets, milliseconds = np.transpose(found)
            yield f"{regrets.mean():.2f}%, {np.median(regrets):.2f}%, {milliseconds.mean():.1f} ms"

    print(f"Mean regret, median regret and CPU time for each design, over {len(cases)} runs.")
    headings = ["Evaluations", *map(str.capitalize, STRATEGIES)]
    print_table(headings, ([budget, *cells(budget)] for budget in budgets))

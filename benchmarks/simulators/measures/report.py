"""Tables of the recorded results."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from benchmarks.common import print_table
from benchmarks.simulators import results
from benchmarks.simulators.cases import BUDGETS

_TITLES = {"optuna": "Optuna", "botorch": "BoTorch"}
_LEAST = 0.1  # In a ratio, smaller figures count as this, so that two near zeros are a tie.


class Figures(NamedTuple):
    """One contender's at one budget: those of each seed, by simulator and taste."""

    runs: Mapping[tuple[str, str], list[float]]

    def among(self, names: Collection[str]) -> "Figures":
        return Figures({key: runs for key, runs in self.runs.items() if key[0] in names})

    def mean(self, keys: Iterable[tuple[str, str]]) -> float:
        return statistics.fmean(statistics.fmean(self.runs[key]) for key in keys)

    def cell(self) -> str:
        run_count = sum(map(len, self.runs.values()))
        return f"{self.mean(self.runs):.2f} ({run_count})" if run_count else ""


def ratio(ours: Figures, peers: Iterable[Figures]) -> float | None:
    """Of means, to the better peer. Each is compared on the simulators and tastes that both met."""
    shared = [(peer, ours.runs.keys() & peer.runs.keys()) for peer in peers]
    means = [(ours.mean(keys), peer.mean(keys)) for peer, keys in shared if keys]
    return max((max(mine, _LEAST) / max(theirs, _LEAST) for mine, theirs in means), default=None)


def print_report(strategy: str, groups: Mapping[str, Collection[str]]) -> None:
    print("Each cell is a mean, with the number of runs that it rests on.")
    for title, names in groups.items():
        print(f"\n{title}: regret in percent. The ratio is to the better peer.")
        for budget in BUDGETS:
            _print_budget(strategy, names, budget, "regret", list(_TITLES))
        print(f"\n{title}: CPU milliseconds a design. The ratio is to Optuna.")
        for budget in BUDGETS:
            _print_budget(strategy, names, budget, "milliseconds", ["optuna"])


def _print_budget(
    strategy: str, names: Collection[str], budget: int, field: str, rivals: Sequence[str]
) -> None:
    figures = {contender: _read(contender, budget, field) for contender in (strategy, *_TITLES)}

    def ratio_among(chosen: Collection[str]) -> float | None:
        return ratio(figures[strategy].among(chosen), (figures[rival] for rival in rivals))

    def row(label: str, chosen: Collection[str]) -> list[str]:
        cells = [contender.among(chosen).cell() for contender in figures.values()]
        return [label, *cells, _shown(ratio_among(chosen))]

    ratios = [each for name in names if (each := ratio_among([name]))]
    typical = _shown(statistics.geometric_mean(ratios) if ratios else None)
    rows = [*(row(name, [name]) for name in names), row("All", names)]
    rows.append(["Geometric mean of the ratios", *[""] * len(figures), typical])
    print_table([f"{budget} evaluations", strategy.capitalize(), *_TITLES.values(), "Ratio"], rows)


def _read(contender: str, budget: int, field: str) -> Figures:
    runs = defaultdict(list)
    for case, result in results.read(contender).items():
        if case.budget == budget:
            runs[case.simulator, case.taste].append(getattr(result, field))
    return Figures(runs)


def _shown(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"

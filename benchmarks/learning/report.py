"""Tables and regret curves from the recorded results, and the table of how runs stop."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from bcemo_server.arrays import Floats
from benchmarks.common import FIGURES, print_table
from benchmarks.learning import results
from benchmarks.learning.cases import ANSWER_COUNTS, NOISES, Case
from benchmarks.learning.problems import HEAVY_TAILED, SEARCHES, TABLES
from benchmarks.learning.results import CONTENDERS
from benchmarks.learning.tastes import HELD_OUT, TASTES
from benchmarks.learning.trials import Ending

KINDS = {"Tables": TABLES, "Searches": SEARCHES}
_BOTORCH = ("botorch_directed", "botorch")


def _where(cases: Iterable[Case], problems=TABLES + SEARCHES, tastes=TASTES, noises=NOISES):
    return [c for c in cases if c.problem in problems and c.taste in tastes and c.noise in noises]


def _groups(cases: Sequence[Case]) -> Iterator[tuple[str, list[Case]]]:
    unseen, light = [taste.__name__ for taste in HELD_OUT], set(TABLES) - set(HEAVY_TAILED)
    for kind, problems in KINDS.items():
        yield f"**{kind}**", _where(cases, problems)
        yield from ((f"{kind}, {n}", _where(cases, problems, noises=[n])) for n in NOISES)
        yield f"{kind}, held-out tastes", _where(cases, problems, tastes=unseen)
    yield "Heavy-tailed tables", _where(cases, HEAVY_TAILED)
    yield "Other tables", _where(cases, light)
    yield "Searches but DTLZ1", _where(cases, [p for p in SEARCHES if "dtlz1" not in p])
    yield from ((problem, _where(cases, [problem])) for problem in TABLES + SEARCHES)
    yield from ((f"Taste: {taste}", _where(cases, tastes=[taste])) for taste in TASTES)


def ratio(numerators: Floats, denominators: Floats) -> str:
    """Of their means, with a 90% interval from a paired bootstrap."""
    drawn = np.random.default_rng(0).integers(len(numerators), size=(2000, len(numerators)))
    ratios = numerators[drawn].mean(axis=1) / denominators[drawn].mean(axis=1).clip(1e-9)
    low, high = np.quantile(ratios, [0.05, 0.95])
    return f"{numerators.mean() / denominators.mean():.2f} ({low:.2f} to {high:.2f})"


def print_stopping(endings: Mapping[Case, Ending]) -> None:
    def row(name: str, cases: Sequence[Case]) -> list[object]:
        counts, settled, regrets, claims = np.array([endings[case] for case in cases]).T
        cells = [name, len(cases), f"{np.median(counts):.0f}", f"{settled.mean():.0%}"]
        for runs in (settled > 0, slice(None)):
            cells += [f"{regrets[runs].mean():.2%}", ratio(regrets[runs], claims[runs])]
        return cells

    headings = ["Regret if settled", "Over the claim", "Regret of all", "Over the claim"]
    print_table(
        ["Group", "Runs", "Median answers", "Settled", *headings],
        (row(*group) for group in _groups(list(endings))),
    )


class Report:
    def __init__(self) -> None:
        self._results = {name: results.read(name) for name in CONTENDERS}
        self._cases = sorted(self._results["bayesian"].keys() & self._results["former"].keys())
        self._peer_cases = sorted(set.intersection(*map(set, self._results.values())))

    def _regrets(self, contender: str, cases: Sequence[Case], count: int = 20) -> Floats:
        return np.array([self._results[contender][case][count] for case in cases])

    def _fair_regrets(self, cases: Sequence[Case]) -> Floats:
        """Of whichever BoTorch does better on tables, and of whichever does on searches."""
        fair = {}
        for problems in KINDS.values():
            track = _where(self._peer_cases, problems)
            means = {name: self._regrets(name, track).mean() for name in _BOTORCH}
            fair |= dict.fromkeys(problems, min(means, key=means.get))
        return np.array([self._results[fair[case.problem]][case][20] for case in cases])

    def _beside_peers(self, name: str, cases: Sequence[Case]) -> list[object]:
        means = (f"{self._regrets(contender, cases).mean():.2f}" for contender in CONTENDERS)
        over_peer = ratio(self._regrets("bayesian", cases), self._fair_regrets(cases))
        return [name, len(cases), *means, over_peer]

    def _beside_former(self, name: str, cases: Sequence[Case]) -> list[object]:
        ours, former = self._regrets("bayesian", cases), self._regrets("former", cases)
        means = (f"{x.mean():.2f}" for x in (ours, former))
        return [name, len(cases), *means, ratio(ours, former)]

    def print(self) -> None:
        print_table(
            ["Group", "Runs", *CONTENDERS.values(), "Over the fair peer"],
            (self._beside_peers(*group) for group in _groups(self._peer_cases)),
        )
        print_table(
            ["Group", "Runs", "Bayesian", CONTENDERS["former"], "Ratio"],
            (self._beside_former(*group) for group in _groups(self._cases)),
        )

    def draw(self) -> None:
        figure = Figure(figsize=(9, 5.5), layout="constrained")
        panels = figure.subplots(len(KINDS), len(NOISES), sharex=True, sharey="row")
        for row, (kind, problems) in zip(panels, KINDS.items(), strict=True):
            for axes, noise in zip(row, NOISES, strict=True):
                cases = _where(self._peer_cases, problems, noises=[noise])
                for (name, label), style in zip(
                    CONTENDERS.items(), ("o-", "o--", "s-", "s--", "^:"), strict=True
                ):
                    means = [self._regrets(name, cases, n).mean() for n in ANSWER_COUNTS]
                    axes.semilogy(ANSWER_COUNTS, means, style, label=label)
                axes.set(title=f"{kind}, {noise} answers", xticks=ANSWER_COUNTS)
                axes.yaxis.set_major_formatter("{x:g}%")
                axes.grid(alpha=0.3)
        figure.legend(
            *panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=5
        )
        figure.supxlabel("Pairwise answers")
        figure.supylabel("Mean regret")
        figure.savefig(FIGURES / "regret.png", dpi=100)

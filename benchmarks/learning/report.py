"""Tables and regret curves from the recorded results."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure

from benchmarks.common import FIGURES, print_table
from benchmarks.learning import results
from benchmarks.learning.cases import ANSWER_COUNTS, NOISES, Case
from benchmarks.learning.problems import SEARCHES, TABLES
from benchmarks.learning.results import CONTENDERS
from benchmarks.learning.tastes import HELD_OUT, TASTES

KINDS = {"Tables": TABLES, "Searches": SEARCHES}


class Report:
    def __init__(self) -> None:
        self._results = {name: results.read(name) for name in CONTENDERS}
        self._cases = sorted(set.intersection(*map(set, self._results.values())))

    def _where(self, problems=TABLES + SEARCHES, tastes=TASTES, noises=NOISES) -> list[Case]:
        return [
            case
            for case in self._cases
            if case.problem in problems and case.taste in tastes and case.noise in noises
        ]

    def _regrets(self, contender: str, cases: Sequence[Case], count: int) -> np.ndarray:
        curves = (self._results[contender][case] for case in cases)
        return np.array([curve[count] for curve in curves if count in curve])

    def _groups(self) -> Iterator[tuple[str, list[Case]]]:
        unseen = [taste.__name__ for taste in HELD_OUT]
        for kind, problems in KINDS.items():
            yield f"**{kind}**", self._where(problems)
            for noise in NOISES:
                yield f"{kind}, {noise}", self._where(problems, noises=[noise])
            yield f"{kind}, held-out tastes", self._where(problems, tastes=unseen)
        yield "Searches but DTLZ1", self._where([p for p in SEARCHES if "dtlz1" not in p])
        yield from ((problem, self._where([problem])) for problem in TABLES + SEARCHES)
        yield from ((f"Taste: {taste}", self._where(tastes=[taste])) for taste in TASTES)

    def _comparison(self, name: str, cases: Sequence[Case]) -> list[object]:
        ours, peer, svm = (self._regrets(contender, cases, 20) for contender in CONTENDERS)
        drawn = np.random.default_rng(0).integers(len(cases), size=(2000, len(cases)))
        ratios = ours[drawn].mean(axis=1) / peer[drawn].mean(axis=1).clip(1e-9)
        low, high = np.quantile(ratios, [0.05, 0.95])
        return [
            name,
            len(cases),
            *(f"{regrets.mean():.2f}" for regrets in (ours, peer, svm)),
            f"{ours.mean() / peer.mean():.2f} ({low:.2f} to {high:.2f})",
            f"{ours.mean() / svm.mean():.2f}",
            f"{self._regrets('bayesian', cases, 10).mean():.2f}",
        ]

    def _summary(self, contender: str, cases: Sequence[Case], count: int) -> str:
        regrets = self._regrets(contender, cases, count)
        return " / ".join(f"{x:.2f}" for x in (regrets.mean(), *np.quantile(regrets, [0.5, 0.9])))

    def print(self) -> None:
        print_table(
            ["Problems", "Learner", *(f"{count} answers" for count in ANSWER_COUNTS)],
            (
                [
                    kind,
                    label,
                    *(self._summary(name, self._where(problems), n) for n in ANSWER_COUNTS),
                ]
                for kind, problems in KINDS.items()
                for name, label in CONTENDERS.items()
            ),
        )
        ratios = ["Over BoTorch", "Over svm_rank", "Bayesian at 10"]
        print_table(
            ["Group", "Runs", *CONTENDERS.values(), *ratios],
            (self._comparison(*group) for group in self._groups()),
        )

    def draw(self) -> None:
        figure = Figure(figsize=(9, 5.5), layout="constrained")
        panels = figure.subplots(len(KINDS), len(NOISES), sharex=True, sharey="row")
        for row, (kind, problems) in zip(panels, KINDS.items(), strict=True):
            for axes, noise in zip(row, NOISES, strict=True):
                cases = self._where(problems, noises=[noise])
                for (name, label), style in zip(
                    CONTENDERS.items(), ("o-", "s--", "^:"), strict=True
                ):
                    means = [self._regrets(name, cases, n).mean() for n in ANSWER_COUNTS[:-1]]
                    axes.semilogy(ANSWER_COUNTS[:-1], means, style, label=label)
                axes.set(title=f"{kind}, {noise} answers", xticks=ANSWER_COUNTS[:-1])
                axes.yaxis.set_major_formatter("{x:g}%")
                axes.grid(alpha=0.3)
        panels[0, 0].legend()
        figure.supxlabel("Pairwise answers")
        figure.supylabel("Mean regret")
        figure.savefig(FIGURES / "regret.png", dpi=100)

"""The experiment of Campigotto and Passerini: BC-EMO under a noisy simulated decision maker."""

import itertools
import os
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
from matplotlib.figure import Figure

from bcemo_client import Client, Settings, SimulatedDecisionMaker, SvmRank, confusion, inattention
from benchmarks.common import FIGURES, FOLDER, benchmark, print_table, progress, scratch_client

# The paper calls this problem DTLZ6; the suite was renumbered later.
PROBLEM = benchmark("dtlz7", variable_count=4, objective_count=2)
NOISES = {"inattention": inattention, "confusion": confusion}
GAMMAS = (0.0, 0.1, 0.2, 0.3)
EXAMPLES = (5, 10, 25, 50)
KERNELS = ("linear", "polynomial", "gaussian")
# The least cost on the true front, at z = (0.187568, 3.628492).
OPTIMUM = 1.477106
NEAR = 0.5  # An error in percent. Most other runs end at 2.9%, where a linear value function does.


class Condition(NamedTuple):
    noise: str
    gamma: float
    examples: int
    kernels: tuple[str, ...] = KERNELS
    c: float = 1
    is_bayesian: bool = False  # Whether the default learner stands in for the paper's.


class Outcome(NamedTuple):
    error: float  # In percent of the optimum.
    kernel: str


LINEAR_ALONE = Condition("inattention", 0.0, 25, ("linear",))
HIGH_C = [Condition("inattention", 0.3, count, c=100) for count in EXAMPLES]
# The paper's central claim. Its errors cluster at two values, so a median of 100 runs is unsteady.
KEY_CELL = {
    "`svm_rank`": Condition("inattention", 0.3, 25),
    "Bayesian (the default)": Condition("inattention", 0.3, 25, is_bayesian=True),
}
Results = Mapping[Condition, Sequence[Outcome]]


def cost(objectives: Mapping[str, float]) -> float:
    z1, z2 = objectives["f1"], objectives["f2"]
    return 0.05 * z2 * z1 + 0.6 * z1**2 + 0.38 * z2 + 0.23 * z1


def one_run(client: Client, condition: Condition, seed: int) -> Outcome:
    svm_rank = SvmRank(c=condition.c, kernels=condition.kernels)
    settings = Settings(
        seed=seed,
        initial_generations=200,
        final_generations=300,
        max_queries=1,
        query_size=condition.examples,
        svm_rank=None if condition.is_bayesian else svm_rank,
    )
    run = client.create_run(PROBLEM, settings)
    noise = NOISES[condition.noise](condition.gamma)
    best = SimulatedDecisionMaker(lambda z: -cost(z), noise, seed=seed).solve(run)
    run.delete()
    model = run.info.svm_rank_model
    return Outcome(100 * (cost(best.objectives) / OPTIMUM - 1), model.kernel if model else "")


def condition(noise: str, gamma: float, examples: int) -> Condition:
    return Condition(noise if gamma else "inattention", gamma, examples)  # At 0 they are the same.


def median_error(outcomes: Sequence[Outcome]) -> float:
    return statistics.median(outcome.error for outcome in outcomes)


def near_share(outcomes: Sequence[Outcome]) -> float:
    return statistics.fmean(outcome.error < NEAR for outcome in outcomes)


def report_key_cell(results: Results) -> None:
    def cells(outcomes: Sequence[Outcome]) -> list[object]:
        share, errors = near_share(outcomes), [outcome.error for outcome in outcomes]
        margin = 1.96 * (share * (1 - share) / len(outcomes)) ** 0.5
        return [
            len(outcomes),
            f"{median_error(outcomes):.2f}%",
            f"{share:.0%} ± {100 * margin:.0f}",
            f"{statistics.fmean(errors):.2f}%",
        ]

    print("\n25 examples under inattention at gamma 0.3, with a 95% interval for the share")
    print_table(
        ["Learner", "Runs", "Median error", f"Runs under {NEAR}%", "Mean error"],
        ([name, *cells(results[each])] for name, each in KEY_CELL.items()),
    )


def report(results: Results) -> None:
    rows = [
        (noise, gamma) for noise in NOISES for gamma in GAMMAS if gamma or noise == "inattention"
    ]

    def table(cell: Callable[[Sequence[Outcome]], str]) -> None:
        print_table(
            ["Noise", "Gamma", *(f"{count} examples" for count in EXAMPLES)],
            (
                [
                    noise if gamma else "none",
                    gamma,
                    *(cell(results[Condition(noise, gamma, n)]) for n in EXAMPLES),
                ]
                for noise, gamma in rows
            ),
        )

    def kernel_shares(outcomes: Sequence[Outcome]) -> str:
        counts = Counter(outcome.kernel for outcome in outcomes)
        return " / ".join(f"{100 * counts[kernel] / len(outcomes):.0f}" for kernel in KERNELS)

    print(f"\nMedian error, and the share of runs under {NEAR}%")
    table(lambda outcomes: f"{median_error(outcomes):.2f}% ({near_share(outcomes):.0%})")
    print(f"\nKernel chosen, in percent of runs: {' / '.join(KERNELS)}")
    table(kernel_shares)
    print(f"\nLinear kernel alone, 25 exact examples: {median_error(results[LINEAR_ALONE]):.2f}%")
    errors = ", ".join(f"{median_error(results[each]):.2f}%" for each in HIGH_C)
    print(f"C = 100 under inattention at gamma 0.3, by examples: {errors}")


def draw(results: Results) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    for axes, noise in zip(figure.subplots(1, 2, sharey=True), NOISES, strict=True):
        for count, marker in zip(EXAMPLES, "os^D", strict=True):
            errors = [median_error(results[condition(noise, gamma, count)]) for gamma in GAMMAS]
            axes.plot(GAMMAS, errors, marker=marker, label=f"{count} examples")
        axes.axhline(
            median_error(results[LINEAR_ALONE]), color="grey", ls="--", label="linear kernel alone"
        )
        axes.set(
            title=noise.capitalize(), xlabel=r"$\gamma$", ylabel="Median error (%)", xticks=GAMMAS
        )
        axes.label_outer()
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    return figure


def all_conditions() -> list[Condition]:
    crossed = itertools.starmap(condition, itertools.product(NOISES, GAMMAS, EXAMPLES))
    return [*dict.fromkeys(crossed), LINEAR_ALONE, *HIGH_C]


def study(client: Client, conditions: Sequence[Condition], runs: int) -> Results:
    jobs = list(itertools.product(conditions, range(runs)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(progress(pool.map(lambda job: one_run(client, *job), jobs), len(jobs)))
    return {each: outcomes[i * runs : (i + 1) * runs] for i, each in enumerate(conditions)}


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(1), default=100, help="For each condition.")
@click.option("--key-runs", type=click.IntRange(1), default=500, help="For the key cell.")
@click.option("--key-cell-only", is_flag=True)
@click.option("--figures", type=FOLDER, default=FIGURES)
def main(runs: int, key_runs: int, key_cell_only: bool, figures: Path) -> None:
    with scratch_client() as client:
        report_key_cell(study(client, list(KEY_CELL.values()), key_runs))
        if key_cell_only:
            return
        results = study(client, all_conditions(), runs)
    report(results)
    draw(results).savefig(figures / "noise-study.png", dpi=110)


if __name__ == "__main__":
    main()

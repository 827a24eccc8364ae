"""The experiments of Santana, Mendiburu and Lozano on multi-objective NM-landscapes."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import click
from matplotlib.figure import Figure

from bcemo_client import Analysis, Client, Landscape
from bcemo_client.landscapes.plot import three_panels
from benchmarks.common import FIGURES, FOLDER, print_table, progress, scratch_client

VARIABLES = 10
ORDERS = range(1, 10)
SIGMAS = (1, 4, 7, 10, 13, 16, 19)
# Readings that the paper allows: the objectives' orders, shared coefficients, normalization.
VARIANTS = {
    "default": lambda order: ([order, order], False, "min_max"),
    "unscaled": lambda order: ([order, order], False, "none"),
    "shared": lambda order: ([order, order], True, "min_max"),
    "nested": lambda order: ([order, order + 1], True, "min_max"),
}
Results = Mapping[tuple[str, int, int], Sequence[Analysis]]  # By variant, sigma and order.


def kl(analysis: Analysis) -> float:
    return fmean(objective.kl_divergence for objective in analysis.objectives)


def information(analysis: Analysis) -> float:
    return fmean(objective.mean_mutual_information for objective in analysis.objectives)


def study(client: Client, instances: int, sigmas: Sequence[int] = SIGMAS) -> Results:
    def analyses(variant: str, sigma: int, order: int) -> list[Analysis]:
        orders, shared, normalization = VARIANTS[variant](order)
        landscapes = (
            Landscape.random(VARIABLES, orders, sigma=sigma, seed=seed, shared_coefficients=shared)
            for seed in range(instances)
        )
        return [client.analyze_landscape(each, normalization=normalization) for each in landscapes]

    keys = [*itertools.product(("default", "unscaled"), sigmas, ORDERS)]
    keys += itertools.product(("shared", "nested"), [10], ORDERS)
    return {key: analyses(*key) for key in progress(keys, len(keys))}


def by_order(
    results: Results,
    measure: Callable[[Analysis], float],
    variant: str = "default",
    sigma: int = 10,
) -> list[float]:
    return [fmean(map(measure, results[variant, sigma, order])) for order in ORDERS]


def report(results: Results) -> None:
    def size(analysis: Analysis) -> float:
        return analysis.pareto_set_size

    rows = {
        "KL divergence": (kl, "default", ".4f"),
        "Mean mutual information (1e-6)": (lambda a: 1e6 * information(a), "default", ".1f"),
        "Correlation of the objectives": (lambda a: a.correlations[0, 1], "default", "z.2f"),
        "Share of the Pareto set kept": (
            lambda a: a.factorized_pareto_set.kept_fraction,
            "default",
            ".2f",
        ),
        "Jaccard index of the two sets": (
            lambda a: a.factorized_pareto_set.jaccard_index,
            "default",
            ".2f",
        ),
        "Pareto set size": (size, "default", ".1f"),
        "... with shared coefficients": (size, "shared", ".1f"),
        "... shared, orders M and M + 1": (size, "nested", ".1f"),
    }
    print_table(
        ["Sigma 10, at M =", *map(str, ORDERS)],
        (
            [name, *(format(mean, style) for mean in by_order(results, measure, variant))]
            for name, (measure, variant, style) in rows.items()
        ),
    )
    print_table(
        ["M with the most mutual information, at sigma =", *map(str, SIGMAS)],
        (
            [variant, *(peak_order(results, variant, sigma) for sigma in SIGMAS)]
            for variant in ("default", "unscaled")
        ),
    )


def peak_order(results: Results, variant: str, sigma: int) -> int:
    means = by_order(results, information, variant, sigma)
    return ORDERS[means.index(max(means))]


def draw(results: Results) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    panels = (("KL divergence", kl), ("Mean mutual information", information))
    for axes, (title, measure) in zip(figure.subplots(1, 2), panels, strict=True):
        for sigma, marker in zip(SIGMAS, "os^Dv<>", strict=True):
            means = by_order(results, measure, sigma=sigma)
            axes.plot(ORDERS, means, marker=marker, label=rf"$\sigma$ = {sigma}")
        axes.set(title=title, xlabel="Maximum order M", ylabel="Nats", xticks=ORDERS)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False
    )
    return figure


@click.command(help=__doc__)
@click.option("--instances", type=click.IntRange(1), default=100, help="For each condition.")
@click.option("--figures", type=FOLDER, default=FIGURES)
def main(instances: int, figures: Path) -> None:
    with scratch_client() as client:
        results = study(client, instances)
        example = client.analyze_landscape(Landscape.random(VARIABLES, [3, 3]), max_points=1024)
    report(results)
    three_panels(example).savefig(figures / "landscape-panels.png", dpi=100)
    draw(results).savefig(figures / "landscape-orders.png", dpi=110)


if __name__ == "__main__":
    main()

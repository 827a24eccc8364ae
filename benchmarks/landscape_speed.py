"""Landscape analysis and batch evaluation through gRPC, beside term-by-term NumPy."""

import statistics
from collections.abc import Callable, Sequence
from functools import partial

import click
import numpy as np
from numpy.typing import NDArray

from bcemo_client import Client, Landscape, Polynomial
from benchmarks.common import print_table, scratch_client, seconds

Bits = NDArray[np.bool_]
# (variables, orders, terms per order, solutions); no solutions means analysing them all.
CASES = [
    (20, [3, 3], None, None),
    (100, [2, 2], None, 100),
    (100, [2, 2], None, 1000),
    (100, [2, 2], None, 10_000),
    (12, [5, 5, 5], None, None),
    (40, [3, 4], None, 1000),
    (2000, [4, 4], 2000, 1000),
]


def plain(objective: Polynomial, bits: Bits) -> NDArray[np.float64]:
    """As one would first write it: a row for each solution."""
    spins = np.where(bits == (np.array(list(objective.optimum)) == "1"), 1.0, -1.0)
    total = np.zeros(len(bits))
    for variables, coefficient in objective.terms:
        total += coefficient * spins[:, variables].prod(axis=1)
    return total


def tuned(objective: Polynomial, bits: Bits) -> NDArray[np.float64]:
    """Still term by term, but on contiguous bytes."""
    agrees = bits == (np.array(list(objective.optimum)) == "1")
    spins = np.where(agrees, np.int8(1), np.int8(-1)).T.copy()
    total = np.zeros(len(bits))
    for variables, coefficient in objective.terms:
        product = spins[variables[0]]
        for variable in variables[1:]:
            product = product * spins[variable]
        total += coefficient * product
    return total


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def measure(
    client: Client, size: int, orders: Sequence[int], sparse: int | None, count: int | None
) -> list[object]:
    landscape = Landscape.random(size, orders, terms_per_order=sparse)
    objectives = client.expand_landscape(landscape).objectives
    if count is None:
        bits = (np.arange(1 << size)[:, None] >> np.arange(size)) & 1 > 0
        call = partial(client.analyze_landscape, landscape)
    else:
        bits = np.random.default_rng(0).random((count, size)) < 0.5
        texts = ["".join(row) for row in np.where(bits, "1", "0")]
        call = partial(client.evaluate_landscape, landscape, texts)
        np.testing.assert_allclose(call().values[0], tuned(objectives[0], bits), atol=1e-8)

    def one_round() -> list[float]:
        peers = (seconds(lambda m=m: [m(o, bits) for o in objectives]) for m in (plain, tuned))
        return [median_seconds(call, 9), *peers]

    # In turns, so that a slow spell of the machine falls on all three.
    ours, *baselines = np.median([one_round() for _ in range(9 if count else 1)], axis=0)
    job = f"Evaluate {count:,}" if count else "Analyse all"
    terms = f"{sum(len(objective.terms) for objective in objectives):,}"
    times = (f"{1000 * value:,.1f}" for value in (ours, *baselines))
    return [
        job,
        size,
        ", ".join(map(str, orders)),
        terms,
        *times,
        *(f"{b / ours:.0f}" for b in baselines),
    ]


@click.command(help=__doc__)
def main() -> None:
    headings = ["Job", "N", "Orders", "Terms", "bcemo (ms)", "Plain (ms)", "Tuned (ms)"]
    with scratch_client() as client:
        print_table(
            [*headings, "Times plain", "Times tuned"], (measure(client, *case) for case in CASES)
        )


if __name__ == "__main__":
    main()

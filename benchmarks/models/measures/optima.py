"""Runs with default settings on g1 to g24, against pymoo's published optima and beside its GA."""

from collections.abc import Iterator, Sequence

import numpy as np
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from bcemo_client import Client, Settings
from benchmarks.common import print_table
from benchmarks.models.cec import cec_document
from benchmarks.models.measures.ours import whole_run
from benchmarks.models.measures.peer import POPULATION
from benchmarks.models.tastes import Floats

TARGET_GAP = 1e-3
_EQUALITY_SLACK = 1e-4  # The suite's own rule.
_ROUNDING = 1e-8  # Allowed on any constraint, as two programs may round a boundary differently.


def _values(problem: Problem, design: Floats) -> tuple[float, float, float]:
    """The objective, and the largest violations of an inequality and of an equality."""
    f, g, h = problem.evaluate(np.asarray(design, float), return_values_of=["F", "G", "H"])
    return f[0], g.max(initial=0), np.abs(h).max(initial=0)


def _published(problem: Problem) -> tuple[float, float, float]:
    return _values(problem, np.atleast_2d(problem.pareto_set())[0])


def _gap(problem: Problem, design: Floats | None) -> float:
    """Relative, and below 0 if it beats the published optimum. Infinite if it is infeasible."""
    if design is None or (design < problem.xl).any() or (design > problem.xu).any():
        return np.inf
    (value, inequality, equality), best = _values(problem, design), _published(problem)[0]
    feasible = max(inequality, equality - _EQUALITY_SLACK) <= _ROUNDING
    return (value - best) / abs(best) if feasible else np.inf


def _remark(problem: Problem) -> str:
    _, inequality, equality = _published(problem)
    if (excess := max(inequality, equality - _EQUALITY_SLACK)) > _ROUNDING:
        return f"infeasible by {excess:.0e}"
    return "uses the slack" if equality > _EQUALITY_SLACK / 10 else ""


def _measured(client: Client, name: str, seed: int, with_peer: bool) -> list[float]:
    problem = get_problem(name)
    ours = whole_run(client, cec_document(name), Settings(seed=seed), np.ravel)
    evaluations, theirs = ours.info.evaluation_count, None
    if with_peer:
        theirs = minimize(problem, GA(POPULATION), ("n_eval", evaluations), seed=seed).X
    return [_gap(problem, ours.design), _gap(problem, theirs), evaluations, ours.seconds]


def print_gaps(client: Client, names: Sequence[str], seeds: int, with_peer: bool) -> None:
    medians = []

    def rows() -> Iterator[list[str]]:
        for name in names:
            runs = np.array([_measured(client, name, s + 1, with_peer) for s in range(seeds)])
            ours, theirs, evaluations, seconds = np.median(runs, axis=0)
            medians.append((ours, theirs))
            problem = get_problem(name)
            yield [
                *(name, f"{_published(problem)[0]:.7g}", _remark(problem)),
                *(_percent(ours), _percent(runs[:, 0].max()), f"{evaluations:,.0f}"),
                *(f"{seconds:.1f}", _percent(theirs)),
            ]
        ours, theirs = (np.array(medians) <= TARGET_GAP).sum(axis=0)
        yield [
            f"**Within {TARGET_GAP:.1%}**",
            "",
            "",
            f"{ours} of {len(names)}",
            "",
            "",
            "",
            theirs,
        ]

    headings = ["Problem", "Published optimum", "That optimum", "Median gap", "Worst"]
    headings += ["Evaluations", "Seconds", "pymoo's median gap"]
    shown = slice(None if with_peer else -1)
    print_table(headings[shown], (row[shown] for row in rows()))


def _percent(gap: float) -> str:
    return f"{gap:z.3%}" if np.isfinite(gap) else "infeasible"

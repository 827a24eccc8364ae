"""Portfolios. Returns and risks are in percent a year."""

from typing import NamedTuple

import numpy as np

from benchmarks.models.model import Evaluation, Model
from benchmarks.models.solvers.slsqp import FewShares, MultiStart
from benchmarks.models.tastes import Floats
from benchmarks.models.writing import binary, document, dot, exactly, names, real, total


class Market(NamedTuple):
    """Assets whose returns share three factors."""

    returns: Floats
    loadings: Floats
    own_variances: Floats
    carbon: Floats

    def covariance(self) -> Floats:
        return self.loadings @ self.loadings.T + np.diag(self.own_variances)

    def risk(self, shares: Floats) -> Floats:
        return np.sqrt(((shares @ self.loadings) ** 2).sum(axis=1) + shares**2 @ self.own_variances)


def _market(count: int, seed: int) -> Market:
    rng = np.random.default_rng(seed)
    loadings = rng.normal([11, 0, 0], [4, 5, 4], (count, 3)).round(1)
    returns = (2 + 0.45 * loadings[:, 0] + rng.normal(0, 1.5, count)).round(2)
    own_variances = (rng.uniform(6, 22, count) ** 2).round()
    return Market(returns, loadings, own_variances, rng.integers(20, 300, count))


def four_funds() -> Model:
    """At most four of 16 funds, counted by comparisons."""
    market, w = _market(16, 11), names("w", 16)

    def outcome(x: Floats, at_most: tuple = ()) -> Evaluation:
        return Evaluation([market.risk(x), x @ market.returns], at_most, [(x.sum(axis=1), 1)])

    def evaluate(x: Floats) -> Evaluation:
        return outcome(x, (((x > 0).sum(axis=1), 4),))

    shared = total(f"({dot(loadings, w)})^2" for loadings in market.loadings.T)
    problem = document(
        [real(name, 0, 0.6) for name in w],
        minimize={"risk": f"sqrt({shared} + {dot(market.own_variances, w + '^2')})"},
        maximize={"gain": dot(market.returns, w)},
        constraints={
            "invested": exactly(total(w), 1),
            "funds": (total(f"({name} > 0)" for name in w), None, 4),
        },
    )
    return Model("four_funds", problem, evaluate, FewShares(outcome, 16, 4))


def buy_ins() -> Model:
    """At most six of 20 funds, chosen by binaries, each with at least 8%."""
    market = _market(20, 12)

    def outcome(w: Floats, at_most: tuple = ()) -> Evaluation:
        objectives = [market.risk(w), w @ market.carbon, w @ market.returns]
        return Evaluation(objectives, at_most, [(w.sum(axis=1), 1)])

    def evaluate(x: Floats) -> Evaluation:
        w, held = x[:, :20], x[:, 20:]
        return outcome(w, ((0.08 * held, w), (w, 0.4 * held), (held.sum(axis=1), 6)))

    problem = document(
        [real("w", 0, 0.4, 20), binary("held", 20)],
        data={"mu": market.returns, "covariance": market.covariance(), "tonnes": market.carbon},
        minimize={"risk": "sqrt(w @ covariance @ w)", "carbon": "tonnes @ w"},
        maximize={"gain": "mu @ w"},
        constraints={
            "invested": "sum(w) == 1",
            "buy_in": "w >= 0.08 * held",
            "cap": "w <= 0.4 * held",
            "funds": "sum(held) <= 6",
        },
    )
    solver = FewShares(outcome, 20, 6, 0.08, lambda w: np.append(w, w > 0))
    return Model("buy_ins", problem, evaluate, solver)


def portfolio(count: int, cap: float) -> Model:
    """Long only, with a cap on each asset and on each of five sectors."""
    market = _market(count, count)
    sectors = np.arange(count) % 5 == np.arange(5)[:, None]

    def evaluate(w: Floats) -> Evaluation:
        objectives = [market.risk(w), w @ market.carbon, w @ market.returns]
        return Evaluation(objectives, [(w @ sectors.T, 0.3)], [(w.sum(axis=1), 1)])

    problem = document(
        [real("w", 0, cap, count)],
        data={"mu": market.returns, "covariance": market.covariance()}
        | {"tonnes": market.carbon, "sectors": sectors},
        minimize={"risk": "sqrt(w @ covariance @ w)", "carbon": "tonnes @ w"},
        maximize={"gain": "mu @ w"},
        constraints={"invested": "sum(w) == 1", "sector_caps": "sectors @ w <= 0.3"},
    )
    return Model(f"portfolio_{count}", problem, evaluate, MultiStart(1))

"""A mixed logit for pairs, fitted by maximum simulated likelihood (Train 2009, chapters 6 and 11).

Each person's weights are jointly log-normal, with a full covariance matrix.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp, softmax
from scipy.stats import qmc

from bcemo_server.arrays import Floats

_FITTING_DRAWS, _PREDICTING_DRAWS = 512, 4096


def predictions(known: Sequence[Floats], predicted: Sequence[Floats]) -> Floats:
    """(people, predicted choices): the chance of each, given that person's known choices.

    A person's choices are (choices, objectives): the other option's costs less the chosen one's.
    """
    spreads = np.concatenate(known).std(axis=0)
    gaps, firsts = np.concatenate(known) / spreads, np.cumsum([0, *map(len, known[:-1])])
    weights = _weights(_fitted(gaps, firsts), _normals(len(spreads), _PREDICTING_DRAWS))
    posteriors = softmax(np.add.reduceat(log_expit(gaps @ weights), firsts), axis=1)
    chances = expit(np.array(predicted) / spreads @ weights)
    return np.vecdot(chances, posteriors[:, None])


def _fitted(gaps: Floats, firsts: Floats) -> Floats:
    """The means of the log weights, and beside them a square root of their covariance."""
    count, sizes = gaps.shape[1], np.diff(firsts, append=len(gaps))
    normals = _normals(count, _FITTING_DRAWS)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = _weights(flat.reshape(count, -1), normals)
        logs = log_expit(gaps @ weights)
        by_person = np.add.reduceat(logs, firsts)
        slopes = softmax(by_person, axis=1).repeat(sizes, axis=0) * np.expm1(logs)
        return -logsumexp(by_person, axis=1).sum(), (gaps.T @ slopes * weights @ normals.T).ravel()

    start = np.c_[np.zeros(count), np.eye(count) / 2]
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-7})
    if not found.success:
        raise RuntimeError(f"the mixed logit did not converge: {found.message}")
    return found.x.reshape(count, -1)


def _weights(parameters: Floats, normals: Floats) -> Floats:
    return np.exp(parameters @ normals)


def _normals(count: int, draws: int) -> Floats:
    """(1 + count, draws): ones, and then quasi-random normal numbers."""
    return np.vstack(
        (np.ones(draws), qmc.MultivariateNormalQMC(np.zeros(count), rng=0).random(draws).T)
    )

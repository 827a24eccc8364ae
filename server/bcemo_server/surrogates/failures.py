"""Where a simulator fails: a Gaussian process classifier, fitted by expectation propagation.

A design succeeds if a hidden margin, plus noise, is positive. See Rasmussen and Williams, "Gaussian
Processes for Machine Learning" (2006), section 3.6. A regression on the labels would blur the sharp
edge that most failures have, and the best designs often lie right beside it.
"""

import itertools
import math

import numpy as np
import scipy

from bcemo_server.arrays import Floats, Mask
from bcemo_server.surrogates.fitting import cholesky
from bcemo_server.surrogates.kernel import TREND_COUNT, Basis, Kernel

# The kernels that are tried, as logarithms. Labels say too little for a length for each variable.
_SHAPES = (0.5, 1.0), (-1.0, -1.5)  # Length and trend variance, of a flat edge and a winding one.
_NOISES = -9.0, -4.0, 1.0  # From a sharp edge to failures that strike at random.
_SWEEPS = 8
_DAMPING = 0.7  # All the sites are updated at once, which can oscillate without this.
_LEAST_PRECISION = _LEAST_DISTANCE = 1e-9


class Classifier:
    def __init__(self, parameters: Floats, basis: Basis, succeeded: Mask) -> None:
        self.parameters, self._kernel, self._basis = parameters, Kernel(parameters), basis
        self._succeeded = succeeded
        covariances, signs = self._kernel.covariances(basis, basis), np.where(succeeded, 1, -1)
        # Each label is stood in for by a normal "site": a measurement of the margin.
        sites, precisions = signs * np.sqrt(covariances.diagonal()), 1 / covariances.diagonal()
        for _ in range(_SWEEPS):
            self._condition(covariances, sites, precisions)
            means, variances = self._left_out(sites, precisions)
            widths = np.sqrt(variances + self._kernel.noise)
            scores = signs * means / widths
            log_chances = scipy.special.log_ndtr(scores)
            hazards = np.exp(-np.square(scores) / 2 - log_chances) / math.sqrt(math.tau)
            shrinkage = hazards * (scores + hazards) / np.square(widths)
            new_precisions = shrinkage / (1 - shrinkage * variances) + _LEAST_PRECISION
            new_sites = means + signs * widths / (scores + hazards)
            old, new = (1 - _DAMPING) * precisions, _DAMPING * new_precisions
            sites, precisions = (old * sites + new * new_sites) / (old + new), old + new
        self._condition(covariances, sites, precisions)
        self.log_score = float(log_chances.sum())  # Of predicting each label from the others.

    def log_success_chances(self, basis: Basis) -> Floats:
        covariances = self._kernel.covariances(basis, self._basis)
        explained = np.square(covariances @ self._whitener.T).sum(axis=1)
        variances = (self._kernel.variances(basis) - explained).clip(0) + self._kernel.noise
        log_chances = scipy.special.log_ndtr(covariances @ self._weights / np.sqrt(variances))
        # Normal sites leave even a design that has failed a chance of a few percent, so a design
        # loses its chance as it comes much nearer to a failure than to any success.
        distances = self._kernel.distances(basis, self._basis) + _LEAST_DISTANCE
        to_failure = distances[:, ~self._succeeded].min(axis=1, initial=np.inf)
        to_success = distances[:, self._succeeded].min(axis=1, initial=distances.max(initial=1))
        return np.asarray(log_chances + np.log(np.minimum(2 * to_failure / to_success, 1)))

    def _condition(self, covariances: Floats, sites: Floats, precisions: Floats) -> None:
        factor = cholesky(covariances, 1 / precisions)
        self._whitener = scipy.linalg.lapack.dtrtri(factor, lower=True)[0]
        self._weights = (self._whitener @ sites) @ self._whitener

    def _left_out(self, sites: Floats, precisions: Floats) -> tuple[Floats, Floats]:
        """Each margin's mean and variance, given every site but its own."""
        totals = 1 / np.square(self._whitener).sum(axis=0)
        return sites - self._weights * totals, (totals - 1 / precisions).clip(0)


def best_classifier(basis: Basis, succeeded: Mask) -> Classifier:
    count = basis.columns.shape[1]
    kernels = (
        np.array([length + math.log(count or 1) / 2] * count + [trend] * TREND_COUNT + [noise])
        for (length, trend), noise in itertools.product(_SHAPES, _NOISES)
    )
    classifiers = (Classifier(parameters, basis, succeeded) for parameters in kernels)
    return max(classifiers, key=lambda classifier: classifier.log_score)

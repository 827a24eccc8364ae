"""One outcome's Gaussian process, given its results."""

import math

import numpy as np
import scipy

from bcemo_server.arrays import Floats
from bcemo_server.surrogates.fitting import cholesky
from bcemo_server.surrogates.history import Fit
from bcemo_server.surrogates.kernel import Basis, Kernel

_LEAST_VARIANCE = 1e-12  # Relative to the prior's. Below this it is rounding error.
_CONSTANT_DOUBT = 1e-6  # The deviation of an outcome that has never varied, once it is warped.


class GaussianProcess:
    """Its means and deviations are of warped values, and leave the noise out.

    The rows of `basis` that follow those with `values` are designs under way. They are taken to
    turn out as predicted, which narrows the deviations near them and leaves the means as they are.
    """

    def __init__(self, fit: Fit, basis: Basis, values: Floats) -> None:
        self.warp, self._kernel, self._basis = fit.warp, Kernel(fit.parameters), basis
        warped, count = fit.warp.applied(values), len(values)
        self._offset = warped.mean()
        factor = cholesky(self._kernel.covariances(basis, basis), self._kernel.noise)
        self._whitener = scipy.linalg.lapack.dtrtri(factor, lower=True)[0]
        whitened = self._whitener[:count, :count] @ (warped - self._offset)
        self._weights = whitened @ self._whitener[:count]
        self._scale = math.sqrt(whitened @ whitened / max(count - 1, 1)) or _CONSTANT_DOUBT
        self.noise = self._scale * math.sqrt(self._kernel.noise)

    def means(self, basis: Basis) -> Floats:
        means: Floats = self._kernel.covariances(basis, self._basis) @ self._weights + self._offset
        return means

    def predict(self, basis: Basis) -> tuple[Floats, Floats]:
        """Means and standard deviations."""
        covariances = self._kernel.covariances(basis, self._basis)
        means = covariances @ self._weights + self._offset
        whitened = scipy.linalg.blas.dtrmm(
            1.0, self._whitener, covariances.T, lower=True, overwrite_b=True
        )
        variances = self._kernel.variances(basis) - np.einsum("ij,ij->j", whitened, whitened)
        return means, self._scale * np.sqrt(np.maximum(variances, _LEAST_VARIANCE))

"""One objective's Boltzmann distribution, and the product of its marginals."""

import sys
from typing import Literal

import numpy as np

from bcemo_server.arrays import Floats, Indices
from bcemo_server.landscapes.enumeration import as_grid, bits, indicators

Normalization = Literal["min_max", "maximum", "none"]

# Below this, exp gives denormal numbers, which are slow and add nothing beside the optimum's 1.
_LOWEST_LOGIT = -700.0
# Beyond these multiples of an objective's range, a temperature changes no digit of any result.
_COLDEST, _HOTTEST = 1e-30, 1e30
_WEIGHT_UNIT = 2.0**-40


class Boltzmann:
    """p(x) is proportional to exp(g(x) / T), for g the normalised values."""

    def __init__(self, values: Floats, temperature: float, normalization: Normalization) -> None:
        self._values = values
        self.minimum, self.maximum = float(values.min()), float(values.max())
        # From here on values run from -1 to 0, and the temperature is in the same units.
        self._range = (self.maximum - self.minimum) or 1.0
        divisor = {"min_max": self._range, "maximum": self.maximum or 1.0, "none": 1.0}
        self._temperature = temperature * (divisor[normalization] / self._range)
        self._temperature = min(max(self._temperature, _COLDEST), _HOTTEST)

        logits = self._logits(values)
        weights = np.exp(logits)
        self._partition = float(weights.sum())
        entropy = np.log(self._partition) - weights @ logits / self._partition
        joint = _pairwise_sums(as_grid(weights)) / self._partition
        self._marginals = np.diagonal(joint).reshape(-1, 2)  # (variables, value)
        self.kl_divergence = max(float(-_x_log_x(self._marginals).sum() - entropy), 0.0)
        self.mutual_information = _mutual_information(joint, self._marginals)

    @property
    def marginals(self) -> Floats:
        return np.minimum(self._marginals[:, 1], 1.0)

    @property
    def optimum_probability(self) -> float:
        return 1 / self._partition

    def probabilities(self, indices: Indices) -> Floats:
        return np.exp(self._logits(self._values[indices])) / self._partition

    def factorized_probabilities(self, indices: Indices) -> Floats:
        ones = bits(indices, len(self._marginals))
        return np.asarray(np.where(ones, self._marginals[:, 1], self._marginals[:, 0]).prod(axis=1))

    def factorized_weights(self) -> Floats:
        """Proportional to each variable's log-odds, so their sums rank solutions as q does.

        The marginals cannot give these: when cold they underflow, and when hot they are all 1/2.
        """
        grid = as_grid(self._values - self.maximum)
        grid /= self._range
        weights = []
        for axis in (1, 0):
            settings = self._soft_maximum(grid, axis)
            for chosen in indicators(len(settings)).T.reshape(-1, 2, len(settings)) > 0:
                zero, one = (self._soft_maximum(settings[rows], 0) for rows in chosen)
                weights.append(one - zero)
        # Rounded, so that variables with equal effects tie and sums of weights are exact.
        return np.rint(np.array(weights) / _WEIGHT_UNIT)

    def _logits(self, values: Floats) -> Floats:
        logits = values - self.maximum
        logits /= self._range
        logits /= self._temperature
        return np.maximum(logits, _LOWEST_LOGIT, out=logits)

    def _soft_maximum(self, values: Floats, axis: int) -> Floats:
        """T log mean exp(values / T): the maximum when cold, and the mean when hot."""
        highest = values.max(axis=axis, keepdims=True)
        shortfalls = values - highest
        shortfalls /= self._temperature
        mean = np.expm1(shortfalls, out=shortfalls).mean(axis=axis)
        soft: Floats = highest.squeeze(axis) + self._temperature * np.log1p(mean)
        return soft


def _pairwise_sums(grid: Floats) -> Floats:
    """Entry (2i + a, 2j + b) is the sum over the solutions with x_i = a and x_j = b."""
    rows, columns = indicators(grid.shape[0]), indicators(grid.shape[1])
    across = rows.T @ grid @ columns
    return np.block(
        [
            [rows.T * grid.sum(axis=1) @ rows, across],
            [across.T, columns.T * grid.sum(axis=0) @ columns],
        ]
    )


def _mutual_information(joint: Floats, marginals: Floats) -> Floats:
    count = len(marginals)
    entropies = -_x_log_x(marginals).sum(axis=1)
    joint_entropies = -_x_log_x(joint).reshape(count, 2, count, 2).sum(axis=(1, 3))
    information: Floats = entropies[:, None] + entropies - joint_entropies
    return np.maximum(information[np.triu_indices(count, 1)], 0.0)


def _x_log_x(probabilities: Floats) -> Floats:
    return probabilities * np.log(np.maximum(probabilities, sys.float_info.min))

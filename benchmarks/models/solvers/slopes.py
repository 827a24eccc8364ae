"""Slopes by the complex-step method, which has no cancellation error (Squire and Trapp, 1998)."""

import numpy as np

from benchmarks.models.tastes import Floats

_STEP = 1e-30


def nudged(point: Floats) -> Floats:
    """A copy of the point for each coordinate, with an imaginary step in that coordinate."""
    return point + 1j * _STEP * np.eye(len(point))


def value_and_slopes(results: Floats) -> tuple[Floats, Floats]:
    """From a function's results (d, ...) at nudged points: its value (...) and slopes (..., d)."""
    return results[0].real, np.ascontiguousarray(results.imag.T) / _STEP

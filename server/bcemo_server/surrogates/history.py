"""What the surrogate strategy stores: every design and result, and what it has made of them."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices, Mask
from bcemo_server.search.population import Solutions
from bcemo_server.surrogates.warps import Warp


class Fit(Struct, frozen=True):
    """Of one outcome's Gaussian process."""

    parameters: Floats  # As `kernel.py` describes them.
    warp: Warp


class History(Struct, frozen=True):
    """The rows are the starting solutions that came with values, then the run's candidates."""

    designs: Floats
    values: Floats  # Raw objectives, then constraints. NaN if it failed or has no result yet.
    known_count: int  # Of starting solutions.
    forecast: Solutions  # The predicted front.
    prospects: Floats  # The runners-up of the latest proposal, from which the next one starts.
    pending: tuple[int, ...] = ()  # The numbers of the candidates without a result.
    excused: tuple[int, ...] = ()  # Rows whose failure was no fault of their design.
    fits: tuple[Fit, ...] = ()  # For each column of `values`.
    failure_fit: Floats | None = None  # The classifier's kernel, once a design has failed.
    fitted_count: int = 0  # The results that there were at the latest fit.

    @classmethod
    def starting_from(cls, known: Solutions) -> Self:
        values = np.hstack((known.raw_objectives, known.constraints))
        return cls(known.variables, values, len(known), known.head(0), known.variables[:0])

    def with_pending(self, designs: Floats) -> Self:
        first = len(self.designs) - self.known_count
        unknown = np.full((len(designs), self.values.shape[1]), np.nan)
        return replace(
            self,
            designs=np.concatenate((self.designs, designs)),
            values=np.concatenate((self.values, unknown)),
            pending=(*self.pending, *range(first, first + len(designs))),
        )

    def with_results(self, numbers: Sequence[int], values: Floats) -> Self:
        filled = self.values.copy()
        filled[self._rows(numbers)] = values
        return replace(self, values=filled, pending=tuple(sorted({*self.pending} - {*numbers})))

    def retrying(self, numbers: Sequence[int]) -> Self:
        """With these failures excused, and their designs pending again."""
        rows = self._rows(numbers)
        excused = (*self.excused, *rows.tolist())
        return replace(self.with_pending(self.designs[rows]), excused=excused, fitted_count=0)

    def pending_designs(self) -> Floats:
        return self.designs[self._rows(self.pending)]

    def tried(self) -> Floats:
        """The designs that have a result or are under way."""
        return np.delete(self.designs, list(self.excused), axis=0)

    def succeeded(self) -> Mask:
        return np.asarray(np.isfinite(self.values).all(axis=1))

    def failed(self) -> Mask:
        has_failed = ~self.succeeded()
        has_failed[self._rows(self.pending)] = has_failed[list(self.excused)] = False
        return has_failed

    def failures_in_a_row(self) -> int:
        """Among the latest designs that have results."""
        return int(self.failed()[np.flatnonzero(self.succeeded()).max(initial=0) :].sum())

    def _rows(self, numbers: Sequence[int]) -> Indices:
        return np.array(numbers, np.intp) + self.known_count

"""All of a simulator's outcomes, as Gaussian processes predict them."""

from collections.abc import Callable

import numpy as np
import scipy
from msgspec.structs import replace

from bcemo_server.arrays import Floats, Indices, Mask, column_bounds, farthest_first
from bcemo_server.problems.criteria import Criteria
from bcemo_server.problems.schema import ProblemSchema
from bcemo_server.search.population import Estimates, Solutions
from bcemo_server.surrogates.failures import Classifier, best_classifier
from bcemo_server.surrogates.fitting import fitted
from bcemo_server.surrogates.history import Fit, History
from bcemo_server.surrogates.inputs import Inputs
from bcemo_server.surrogates.kernel import Basis
from bcemo_server.surrogates.process import GaussianProcess

FEWEST_RESULTS = 3
_MOST_MODELLED = 240  # A fit's time grows with the cube of its results.
_MOST_FAILED = 60  # Of the latest failures, near which the doubt is narrowed.
_REFIT_GROWTH = 1.1  # The parameters are fitted again once the results have grown by this factor.
_RANGE_DEVIATIONS = 1.645  # An estimate's range holds the truth nine times in ten.
# A prediction stays within this many warped ranges of the values that have been measured.
_FARTHEST_BEYOND = 0.5
_CLEAR_OF_ZERO = 0.1  # Values that all stay this share of their range from zero are sizes.


class Emulator:
    """Needs `FEWEST_RESULTS` successes. Its `history` is the one given, with any new fits.

    The `pending` designs are taken to turn out as predicted.
    Of too many results it models a spread, and those whose designs are nearest to the `focus`.
    """

    def __init__(
        self,
        inputs: Inputs,
        schema: ProblemSchema,
        history: History,
        pending: Floats | None,
        focus: Callable[[], Floats],
    ) -> None:
        self.inputs, self.criteria, self._focus = inputs, Criteria(schema), focus
        self.is_noisy = np.array([objective.noisy for objective in schema.objectives])
        succeeded, failed = history.succeeded(), history.failed()
        result_count = int((succeeded | failed).sum())
        is_due = not history.fits or result_count >= _REFIT_GROWTH * history.fitted_count
        rows = self._relevant(history.designs, np.flatnonzero(succeeded))
        if is_due:
            fits = self._fits(history, rows)
            history = replace(history, fits=fits, failure_fit=None, fitted_count=result_count)
        # Failures narrow the doubt too, or it would attract one design after another to them.
        unmeasured = history.designs[failed][-_MOST_FAILED:]
        unmeasured = unmeasured if pending is None else np.concatenate((unmeasured, pending))
        basis = self.basis(np.concatenate((history.designs[rows], unmeasured)))
        self.processes = [
            GaussianProcess(fit, basis, values)
            for fit, values in zip(history.fits, history.values[rows].T, strict=True)
        ]
        self._classifier = self._classified(history) if failed.any() else None
        self.history = replace(
            history, failure_fit=self._classifier.parameters if self._classifier else None
        )
        self._measured = column_bounds(history.values[succeeded])

    def basis(self, designs: Floats) -> Basis:
        return Basis(self.inputs.features(designs))

    def predict(self, basis: Basis) -> tuple[Floats, Floats]:
        """Means and deviations (designs, outcomes), each on its outcome's warped scale."""
        means, deviations = np.transpose([one.predict(basis) for one in self.processes], (1, 2, 0))
        return means, deviations

    def log_success_chances(self, basis: Basis) -> Floats:
        if self._classifier is None:
            return np.zeros(len(basis))
        return self._classifier.log_success_chances(basis)

    def raw(self, warped: Floats) -> Floats:
        """For the first outcomes, as many as the last axis of `warped` has."""
        raw = np.empty_like(warped)
        for column, process in enumerate(self.processes[: warped.shape[-1]]):
            low, high = process.warp.applied(self._measured[:, column])
            reach = _FARTHEST_BEYOND * (high - low)
            raw[..., column] = process.warp.undone(
                warped[..., column].clip(low - reach, high + reach)
            )
        return raw

    def predicted(self, designs: Floats) -> Solutions:
        """Without ranges, and without the designs that likely fail or seem too good to be true."""
        basis = self.basis(designs)
        values = self._shown(np.transpose([process.means(basis) for process in self.processes]))
        values[self.log_success_chances(basis) < np.log(0.5)] = np.nan
        values[self._are_incredible(values)] = np.nan
        return Solutions.of(designs, values, self.criteria).finite()

    def estimated(self, designs: Floats, widening: float = 1) -> Solutions:
        """As designs that were never measured, with ranges that are `widening` times the usual."""
        means, deviations = self.predict(self.basis(designs))
        count = len(self.criteria)
        # What looks like noise in an exact objective is part of its true value.
        roughness = ~self.is_noisy * [process.noise for process in self.processes[:count]]
        margins = _RANGE_DEVIATIONS * widening * np.hypot(deviations[:, :count], roughness)
        lows, highs = (self._shown(means[:, :count] + sign * margins) for sign in (-1, 1))
        solutions = Solutions.of(designs, self._shown(means), self.criteria)
        return replace(solutions, estimates=Estimates(lows, highs, np.zeros(len(designs), np.intp)))

    def _are_incredible(self, values: Floats) -> Mask:
        """From few results, a trend can take a mass that was never under 140 g down to nothing."""
        count = len(self.criteria)
        low, high = self._measured[:, :count]
        clearance = np.maximum(low, -high)  # Of the measured values from zero.
        floors = np.where(clearance > _CLEAR_OF_ZERO * (high - low), clearance / 2, 0)
        return np.asarray((np.abs(values[:, :count]) < floors).any(axis=1))

    def _shown(self, warped: Floats) -> Floats:
        """An objective that has kept one sign keeps it, since a mass of -2 kg means nothing."""
        raw, count = self.raw(warped), len(self.criteria)
        low, high = self._measured[:, :count]
        ends = np.where(low >= 0, 0, -np.inf), np.where(high <= 0, 0, np.inf)
        raw[:, :count] = raw[:, :count].clip(*ends)
        return raw

    def _fits(self, history: History, rows: Indices) -> tuple[Fit, ...]:
        basis, count = self.basis(history.designs[rows]), len(self.is_noisy)
        return tuple(
            fitted(
                basis,
                values,
                i < count and self.is_noisy[i],
                history.fits[i] if history.fits else None,
            )
            for i, values in enumerate(history.values[rows].T)
        )

    def _classified(self, history: History) -> Classifier:
        succeeded = history.succeeded()
        rows = self._relevant(history.designs, np.flatnonzero(succeeded | history.failed()))
        basis = self.basis(history.designs[rows])
        if history.failure_fit is None:
            return best_classifier(basis, succeeded[rows])
        return Classifier(history.failure_fit, basis, succeeded[rows])

    def _relevant(self, designs: Floats, rows: Indices) -> Indices:
        if len(rows) <= _MOST_MODELLED:
            return rows
        points, focus = (self.inputs.features(d).plain for d in (designs[rows], self._focus()))
        distances = scipy.spatial.distance.cdist(points, focus).min(axis=1, initial=np.inf)
        order = *farthest_first(points, _MOST_MODELLED // 3), *distances.argsort(kind="stable")
        return rows[sorted(list(dict.fromkeys(order))[:_MOST_MODELLED])]

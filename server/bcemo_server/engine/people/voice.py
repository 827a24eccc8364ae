"""One member's taste as the group hears it: compact, and on that member's own scale."""

import numpy as np
from msgspec import Struct

from bcemo_server.arrays import Floats, column_bounds
from bcemo_server.preferences.kinds import StoredLearner
from bcemo_server.preferences.outliers import ordinary_bounds
from bcemo_server.preferences.value_model import ValueModel

# A range over the front counts as at least this share of the value from ideal to nadir. Otherwise a
# member to whom all of the front is alike would be loudest about the solutions off it.
_FLATTEST = 0.02
_LEAST_RANGE = 1e-12
_MOST_VALUED = 300  # Of a larger front, `ValueModel.regrets` picks the rows that set the scale.
_KEPT_SCALES = 2


class Reference:
    """The front against which every member's loss is measured."""

    def __init__(self, front: Floats) -> None:
        self.front, self.key = front, front.tobytes()
        self.bounds = ordinary_bounds(front)
        is_ordinary = (front <= self.bounds[1]).all(axis=1)
        # As for one person's regrets, a mansion among flats stretches nobody's range.
        self.is_ordinary = is_ordinary | (np.count_nonzero(is_ordinary) < 2)


class OwnScale:
    """A member's losses: 0 at the solution of the front that they like best, and 1 at the worst.

    Each plausible value function has its own best and worst.
    """

    def __init__(self, model: ValueModel, reference: Reference) -> None:
        front, self.model = reference.front, model
        rows = model.regrets(front).rows if len(front) > _MOST_VALUED else np.arange(len(front))
        is_ordinary = reference.is_ordinary[rows]
        self._ordinary = 2 + np.flatnonzero(is_ordinary | ~is_ordinary.any())
        points = np.vstack((column_bounds(front[reference.is_ordinary]), front[rows]))
        self._best, self._range = self._ends(model.value_draws(points))
        self._sampled_best, self._sampled_range = self._ends(model.sampled_values(points))

    def losses(self, costs: Floats) -> Floats:
        """(solutions, draws)"""
        losses: Floats = (self._best - self.model.value_draws(costs)) / self._range
        return losses

    def sampled_losses(self, costs: Floats) -> Floats:
        """The same for the few draws that a search can afford."""
        losses: Floats = self._sampled_best - self.model.sampled_values(costs)
        return losses / self._sampled_range

    def _ends(self, values: Floats) -> tuple[Floats, Floats]:
        """From the values at the ideal, at the nadir, and then on the front."""
        best = values[2:].max(axis=0)
        least = np.maximum(_FLATTEST * np.abs(values[0] - values[1]), _LEAST_RANGE)
        return best, np.maximum(best - values[self._ordinary].min(axis=0), least)


class Voice(Struct, frozen=True, dict=True):
    participant_id: str
    display_name: str
    weight: float
    reliability: float  # From 0 to 1: that the answers follow a taste, and are not guesses.
    learner: StoredLearner  # Thinned, and with a value model.

    @property
    def model(self) -> ValueModel:
        assert self.learner.value_model is not None
        return self.learner.value_model

    def scale(self, reference: Reference) -> OwnScale:
        """Kept, so that one member's answer does not make a read value the others afresh."""
        scales: dict[bytes, OwnScale] = vars(self).setdefault("scales", {})
        if reference.key not in scales:
            if len(scales) == _KEPT_SCALES:
                del scales[next(iter(scales))]
            scales[reference.key] = OwnScale(self.model, reference)
        return scales[reference.key]

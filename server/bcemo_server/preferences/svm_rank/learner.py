"""Support vector ranking as a `Learner`."""

from collections.abc import Sequence
from typing import ClassVar, Self

import moocore
import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices, unit_scaled
from bcemo_server.preferences.answers import Feedback, Pair
from bcemo_server.preferences.learner import Randomness
from bcemo_server.preferences.svm_rank.model import Kernel, KernelName, Model
from bcemo_server.preferences.svm_rank.queries import choose_query, query_key
from bcemo_server.preferences.svm_rank.training import train
from bcemo_server.preferences.value_model import Regrets

_FEWEST_PAIRS_FOR_ACCURACY = 10  # Accuracy is unknown until this many pairs have been predicted.
_LEAST_AGREEMENT = 2 / 3  # A model fits about this share even of pairs that are ordered at random.
_GUESSERS_RELIABILITY = 0.1  # Not 0, so that a group of such people still has a result.


class SvmRankSettings(Struct, frozen=True, tag="svm_rank"):
    c: float | None = None
    kernels: tuple[KernelName, ...] = ("linear", "polynomial", "gaussian")
    folds: int = 3
    target_accuracy: float = 1.0

    def start(self) -> "SvmRank":
        return SvmRank(self)


class SvmRankReport(Struct, frozen=True, tag="svm_rank"):
    kernel: Kernel
    c: float
    accuracy: float | None


class SvmValues(Struct, frozen=True):
    """A trained model as a `ValueModel`: a point estimate of the value function."""

    model: Model

    @property
    def knows_trade_offs(self) -> bool:
        return self.model.kernel.name == "linear"

    @property
    def respects_dominance(self) -> bool:
        return False

    def values(self, objectives: Floats) -> Floats:
        return self.model.values(objectives)

    training_scores = final_scores = values

    def value_draws(self, objectives: Floats) -> Floats:
        return self.values(objectives)[:, None]

    sampled_values = value_draws

    def choice_chances(self, options: Floats, front_bounds: Floats) -> None:
        return None

    def regrets(self, front: Floats) -> Regrets:
        shares = unit_scaled(-self.value_draws(front))
        return Regrets(np.arange(len(front)), shares.astype(np.float32))

    def plausible_favourites(self, front: Floats) -> Indices:
        return np.empty(0, np.intp)


class SvmRank(Struct, frozen=True, tag="svm_rank"):
    settings: SvmRankSettings
    model: Model | None = None
    # For each of the latest answers: how many of its pairs the model predicted before training on
    # it, and how many it had.
    predictions: tuple[tuple[int, int], ...] = ()

    uses_reference_directions: ClassVar[bool] = False

    @property
    def value_model(self) -> SvmValues | None:
        return SvmValues(self.model) if self.model else None

    def is_settled(self, front: Floats) -> bool:
        return 0 < self.settings.target_accuracy <= (self._accuracy() or 0)

    def report(self) -> SvmRankReport | None:
        model = self.model
        return SvmRankReport(model.kernel, model.c, self._accuracy()) if model else None

    def updated(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        if not history[-1].pairs():
            return self
        predictions = self.predictions
        if self.model and (agreement := self._agreement(history[-1]))[1]:
            predictions = (*predictions, agreement)[-_FEWEST_PAIRS_FOR_ACCURACY:]
        return replace(self, model=self._trained(history, randomness), predictions=predictions)

    def rebuilt(self, history: Sequence[Feedback], randomness: Randomness) -> Self:
        # A model depends only on its history, so only the answers that accuracy is judged on are
        # replayed.
        start, pair_count = len(history), 0
        while start and pair_count < _FEWEST_PAIRS_FOR_ACCURACY:
            start -= 1
            pair_count += len(_strict_pairs(history[start]))
        learner = replace(self, model=self._trained(history[:start], randomness), predictions=())
        for end in range(start, len(history)):
            learner = learner.updated(history[: end + 1], randomness)
        return learner

    def slip_chances(self, history: Sequence[Feedback]) -> dict[int, float]:
        agreements = enumerate(map(self._agreement, history))
        return {place: float(right < count) for place, (right, count) in agreements if count}

    def choose_query(
        self,
        front: Floats,
        history: Sequence[Feedback],
        size: int,
        rng: Generator,
        shortlist_size: int = 1,
    ) -> Indices:
        # A query comes up again only while the model disagrees with its answer.
        agreements = map(self._agreement, history)
        answered = {
            query_key(feedback.objectives)
            for feedback, (right, count) in zip(history, agreements, strict=True)
            if right == count
        }
        # The paper's queries are of non-dominated solutions, whatever the shortlist.
        rows = np.flatnonzero(moocore.is_nondominated(front))
        values = self.model.values(front[rows]) if self.model else None
        return rows[choose_query(front[rows], values, size, answered, rng)]

    def prior_model(self, front: Floats, rng: Generator) -> None:
        return None

    def is_inconsistent(self, history: Sequence[Feedback]) -> bool:
        right, count = np.sum([(0, 0), *map(self._agreement, history)], axis=0).tolist()
        return bool(count >= _FEWEST_PAIRS_FOR_ACCURACY and right < _LEAST_AGREEMENT * count)

    def reliability(self, history: Sequence[Feedback]) -> float:
        return _GUESSERS_RELIABILITY if self.is_inconsistent(history) else 1.0

    def thinned(self) -> Self:
        return self

    def _trained(self, history: Sequence[Feedback], randomness: Randomness) -> Model | None:
        if not any(map(_strict_pairs, history)):
            return None
        judged, settings = [feedback for feedback in history if feedback.pairs()], self.settings
        return train(judged, settings.kernels, settings.c, settings.folds, randomness(len(judged)))

    def _agreement(self, feedback: Feedback) -> tuple[int, int]:
        """How many of an answer's strict pairs the model orders rightly, and how many there are."""
        pairs = _strict_pairs(feedback)
        if not (pairs and self.model):
            return 0, 0
        values = self.model.values(feedback.objectives).tolist()
        return sum(values[pair.better] > values[pair.worse] for pair in pairs), len(pairs)

    def _accuracy(self) -> float | None:
        """The share predicted rightly, over the fewest latest answers that have enough pairs."""
        right = count = 0
        for answer_right, answer_count in reversed(self.predictions):
            right, count = right + answer_right, count + answer_count
            if count >= _FEWEST_PAIRS_FOR_ACCURACY:
                return right / count
        return None


def _strict_pairs(feedback: Feedback) -> list[Pair]:
    return [pair for pair in feedback.pairs() if not pair.tie]

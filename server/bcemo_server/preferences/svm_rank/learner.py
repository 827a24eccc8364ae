"""Support vector ranking as a `Learner`."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace
from numpy.random import Generator

from bcemo_server.arrays import Floats, Indices
from bcemo_server.preferences.answers import Feedback
from bcemo_server.preferences.svm_rank.model import Kernel, KernelName, Model
from bcemo_server.preferences.svm_rank.questions import choose_question, question_key
from bcemo_server.preferences.svm_rank.training import train

FEWEST_PAIRS_TO_JUDGE = 10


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


class SvmRank(Struct, frozen=True, tag="svm_rank"):
    settings: SvmRankSettings
    model: Model | None = None
    # For each answer that a model could have predicted: the pairs it got right, and all pairs.
    predictions: tuple[tuple[int, int], ...] = ()

    @property
    def taught(self) -> bool:
        return self.model is not None

    @property
    def settled(self) -> bool:
        return 0 < self.settings.target_accuracy <= (self._accuracy() or 0)

    def report(self) -> SvmRankReport | None:
        model = self.model
        return SvmRankReport(model.kernel, model.c, self._accuracy()) if model else None

    def updated(self, history: Sequence[Feedback], rng: Generator) -> Self:
        if not history[-1].pairs():
            return self
        predictions = (*self.predictions, self._agreement(history[-1])) if self.taught else ()
        settings = self.settings
        model = None
        if any(not pair.tie for feedback in history for pair in feedback.pairs()):
            model = train(history, settings.kernels, settings.c, settings.folds, rng)
        return replace(self, model=model, predictions=predictions)

    def values(self, objectives: Floats) -> Floats:
        if self.model is None:
            raise ValueError("no answer has taught this learner yet")
        return self.model.values(objectives)

    def selection_scores(self, objectives: Floats) -> Floats:
        return self.values(objectives)

    def ask(self, front: Floats, history: Sequence[Feedback], size: int, rng: Generator) -> Indices:
        # A question comes up again only while the model disagrees with its answer.
        agreements = map(self._agreement, history)
        answered = {
            question_key(feedback.objectives)
            for feedback, (right, count) in zip(history, agreements, strict=True)
            if right == count
        }
        values = self.values(front) if self.taught else None
        return choose_question(front, values, size, answered, rng)

    def _agreement(self, feedback: Feedback) -> tuple[int, int]:
        """How many of an answer's strict pairs the model orders rightly, and how many there are."""
        pairs = [pair for pair in feedback.pairs() if not pair.tie]
        if not pairs:
            return 0, 0
        values = self.values(feedback.objectives).tolist()
        return sum(values[pair.better] > values[pair.worse] for pair in pairs), len(pairs)

    def _accuracy(self) -> float | None:
        """The share predicted rightly, over the fewest latest answers that have enough pairs."""
        right = count = 0
        for answer_right, answer_count in reversed(self.predictions):
            right, count = right + answer_right, count + answer_count
            if count >= FEWEST_PAIRS_TO_JUDGE:
                return right / count
        return None

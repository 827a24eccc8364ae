"""The append-only record of what a person was shown and said. Any model can be rebuilt from it."""

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.arrays import Floats
from bcemo_server.preferences.answers import (
    Answer,
    Aspiration,
    Best,
    Comparisons,
    Feedback,
    Observed,
    Pair,
)
from bcemo_server.preferences.outliers import ordinary_bounds
from bcemo_server.search.population import Solutions


class Query(Struct, frozen=True):
    id: str
    solutions: Solutions
    front_bounds: (
        Floats  # (2, objectives): the best and worst costs on the front when it was opened.
    )


class Origin(Struct, frozen=True):
    """Where an answer that was taken over from an earlier run was given."""

    run_id: str
    solution_ids: tuple[str, ...]  # Each is "RUN_ID/SOLUTION_ID".
    was_asked: bool


class Preference(Struct, frozen=True, tag="preference"):
    id: str
    query_id: str  # Empty if it was volunteered or taken over.
    answer: Answer
    # Those from elsewhere have no variables, and NaN for any objective that was added since.
    solutions: Solutions
    front_bounds: Floats
    infeasible: tuple[int, ...] = ()  # Places in `solutions`; a query never has any.
    front_sample: Floats | None = None  # With an aspiration: the points that it is taken to rank.
    limited: bool = False  # Whether the run had limits then, which narrow `front_bounds`.
    origin: Origin | None = None

    def was_asked(self) -> bool:
        return self.origin.was_asked if self.origin else bool(self.query_id)

    def is_about_own_solutions(self) -> bool:
        return not (self.origin or isinstance(self.answer, Observed))

    def pairs(self) -> list[Pair]:
        """Of places in `solutions`."""
        answer = self.answer
        return [] if isinstance(answer, Aspiration) else answer.pairs(len(self.solutions))

    def feedback(self, initial: "InitialFront | None" = None) -> Feedback:
        answer, bounds = self.answer, self.front_bounds
        objectives, shown = self.solutions.objectives, None
        if self.front_sample is not None:
            objectives, shown = self.front_sample, objectives
        is_choice = self.was_asked() or isinstance(answer, Observed)
        if isinstance(answer, Observed):
            answer = Best(answer.chosen)
        feedback = Feedback(answer, objectives, bounds, not is_choice, self.limited, shown)
        if self.origin and np.isnan(bounds).any():
            feedback = _with_added_objectives(feedback, initial)
        if initial is None or self.was_asked():
            return feedback
        bounds = ordinary_bounds(initial.front)
        if isinstance(feedback.answer, Aspiration):
            feedback = replace(feedback, objectives=feedback.answer.sample(initial.front, bounds))
        return replace(feedback, front_bounds=bounds)


class Retraction(Struct, frozen=True, tag="retraction"):
    preference_id: str


class Withdrawal(Struct, frozen=True, tag="withdrawal"):
    """A query that was never answered. Its solutions may still be named in a volunteered answer."""

    solutions: Solutions


class InitialFront(Struct, frozen=True, tag="survey"):  # Stored under its old name.
    """The front when an initial search ended. Answers volunteered before are read against it.

    The front when they were given may have been little better than random.
    """

    front: Floats


class Correction(Struct, frozen=True, tag="correction"):
    """The rows of a table that statements have named, after a change to some of them."""

    solutions: Solutions  # Without those that were removed.


Entry = Preference | Retraction | Withdrawal | InitialFront | Correction
Log = tuple[Entry, ...]


def preferences(log: Log) -> list[Preference]:
    return [entry for entry in log if isinstance(entry, Preference)]


def retracted_ids(log: Log) -> set[str]:
    return {entry.preference_id for entry in log if isinstance(entry, Retraction)}


def in_force(log: Log) -> list[Preference]:
    retracted = retracted_ids(log)
    return [preference for preference in preferences(log) if preference.id not in retracted]


def corrected_rows(log: Log) -> Solutions | None:
    return next((e.solutions for e in reversed(log) if isinstance(e, Correction)), None)


def feedback(log: Log) -> list[Feedback]:
    """The answers in force, each as a learner would see it alone."""
    initial_fronts = {
        preference.id: entry
        for place, entry in enumerate(log)
        if isinstance(entry, InitialFront)
        for preference in preferences(log[:place])
    }
    return [preference.feedback(initial_fronts.get(preference.id)) for preference in in_force(log)]


def _with_added_objectives(feedback: Feedback, initial: InitialFront | None) -> Feedback:
    """The person did not see those, so every solution is taken to be at its best on them.

    Until the front is known, the answer teaches nothing.
    """
    is_added, answer = np.isnan(feedback.front_bounds[0]), feedback.answer
    bounds = ordinary_bounds(initial.front) if initial else np.zeros((2, len(is_added)))
    if isinstance(answer, Aspiration):  # It asks nothing of them.
        wished = np.where(is_added, bounds[1], answer.objectives)
        answer = replace(answer, objectives=tuple(wished.tolist()))
    return replace(
        feedback,
        answer=answer if initial else Comparisons(()),
        objectives=np.where(is_added, bounds[0], feedback.objectives),
        front_bounds=np.where(is_added, bounds, feedback.front_bounds),
    )

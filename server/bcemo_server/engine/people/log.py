"""The append-only record of what a person was shown and said. Any model can be rebuilt from it."""

from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.preferences.answers import Answer, Aspiration, Feedback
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
    solutions: Solutions
    front_bounds: Floats
    infeasible: tuple[int, ...] = ()  # Places in `solutions`; a query never has any.
    front_sample: Floats | None = None  # With an aspiration: the points that it is taken to rank.
    limited: bool = False  # Whether the run had limits then, which narrow `front_bounds`.
    origin: Origin | None = None

    def feedback(self, initial: "InitialFront | None" = None) -> Feedback:
        objectives, bounds, shown = self.solutions.objectives, self.front_bounds, None
        if self.front_sample is not None:
            objectives, shown = self.front_sample, objectives
        was_asked = self.origin.was_asked if self.origin else bool(self.query_id)
        if initial is not None and not was_asked:
            bounds = ordinary_bounds(initial.front)
            if isinstance(self.answer, Aspiration):
                objectives = self.answer.sample(initial.front, bounds)
        return Feedback(self.answer, objectives, bounds, not was_asked, self.limited, shown)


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


Entry = Preference | Retraction | Withdrawal | InitialFront
Log = tuple[Entry, ...]


def preferences(log: Log) -> list[Preference]:
    return [entry for entry in log if isinstance(entry, Preference)]


def retracted_ids(log: Log) -> set[str]:
    return {entry.preference_id for entry in log if isinstance(entry, Retraction)}


def in_force(log: Log) -> list[Preference]:
    retracted = retracted_ids(log)
    return [preference for preference in preferences(log) if preference.id not in retracted]


def feedback(log: Log) -> list[Feedback]:
    """The answers in force, as a learner sees them."""
    initial_fronts = {
        preference.id: entry
        for place, entry in enumerate(log)
        if isinstance(entry, InitialFront)
        for preference in preferences(log[:place])
    }
    return [preference.feedback(initial_fronts.get(preference.id)) for preference in in_force(log)]

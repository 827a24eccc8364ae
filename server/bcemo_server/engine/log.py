"""The append-only record of what a person was shown and said. Any model can be rebuilt from it."""

from msgspec import Struct

from bcemo_server.arrays import Floats
from bcemo_server.preferences.answers import Answer, Feedback
from bcemo_server.search.population import Solutions


class Query(Struct, frozen=True):
    id: str
    solutions: Solutions
    front_bounds: Floats


class Preference(Struct, frozen=True, tag="preference"):
    id: str
    query_id: str  # Empty if it was volunteered.
    answer: Answer
    solutions: Solutions
    front_bounds: Floats
    infeasible: tuple[int, ...] = ()  # Places in `solutions`; a query never has any.
    front_sample: Floats | None = None  # The objectives that an aspiration is held against.

    def feedback(self) -> Feedback:
        objectives = self.solutions.objectives if self.front_sample is None else self.front_sample
        return Feedback(self.answer, objectives, self.front_bounds)


class Retraction(Struct, frozen=True, tag="retraction"):
    preference_id: str


class Withdrawal(Struct, frozen=True, tag="withdrawal"):
    """A query that was never answered. Its solutions may still be named in a volunteered answer."""

    solutions: Solutions


Entry = Preference | Retraction | Withdrawal
Log = tuple[Entry, ...]


def preferences(log: Log) -> list[Preference]:
    return [entry for entry in log if isinstance(entry, Preference)]


def retracted_ids(log: Log) -> set[str]:
    return {entry.preference_id for entry in log if isinstance(entry, Retraction)}


def in_force(log: Log) -> list[Preference]:
    retracted = retracted_ids(log)
    return [preference for preference in preferences(log) if preference.id not in retracted]

"""A run's settings, with their defaults."""

from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from bcemo_server.preferences.bayesian import BayesianSettings
from bcemo_server.preferences.kinds import LearnerSettings


class Limit(Struct, frozen=True):
    """On an objective's raw value."""

    objective: int
    lower: float | None
    upper: float | None


class StrategyName(StrEnum):
    EVOLUTION = auto()
    SURROGATE = auto()


class GroupRule(StrEnum):
    AVERAGE = auto()
    FAIREST = auto()


OWNER = ""  # In place of a member's id, as the holder of limits.


class GroupSettings(Struct, frozen=True):
    rule: GroupRule = GroupRule.AVERAGE
    is_open_to_join: bool = False
    max_participants: int = 1000
    shows_result: bool = False  # To members who have not finished.
    limits: dict[str, tuple[Limit, ...]] = {}  # By holder. `Settings.limits` has the tightest.


class Settings(Struct, frozen=True):
    seed: int
    population_size: int = 100
    initial_generations: int = 200
    generations_per_query: int = 10
    final_generations: int = 200
    max_queries: int = 25
    query_size: int = 3
    max_evaluations: int | None = None
    learner: LearnerSettings = BayesianSettings()
    limits: tuple[Limit, ...] = ()
    adaptive_effort: bool = False  # The default of the API depends on the other settings.
    shortlist_size: int = 1
    pause_after_failures: int = 10  # In a row, in an external run; 0 for never.
    strategy: StrategyName = StrategyName.EVOLUTION
    group: GroupSettings | None = None

    @property
    def uses_surrogate(self) -> bool:
        """If so it has no generations, and `population_size` is the most designs under way."""
        return self.strategy is StrategyName.SURROGATE

    def searches(self) -> bool:
        """Whether the population evolves, which a table's does not."""
        return bool(self.initial_generations) or self.searches_on()

    def searches_on(self) -> bool:
        """Whether any search follows the initial one."""
        return bool(self.generations_per_query or self.final_generations)

    def without_search(self) -> "Settings":
        """For a member's own run, whose solutions come from the group's search."""
        return replace(
            self,
            initial_generations=int(self.searches()),
            generations_per_query=0,
            final_generations=0,
            max_evaluations=None,
            adaptive_effort=False,
            strategy=StrategyName.EVOLUTION,
            group=None,
        )


# Support vector ranking needs many pairs from each query.
SVM_RANK_DEFAULTS = {"generations_per_query": 20, "max_queries": 6, "query_size": 5}

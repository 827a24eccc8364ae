"""A run's settings, with their defaults."""

from enum import StrEnum, auto

from msgspec import Struct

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


# Support vector ranking needs many pairs from each query.
SVM_RANK_DEFAULTS = {"generations_per_query": 20, "max_queries": 6, "query_size": 5}

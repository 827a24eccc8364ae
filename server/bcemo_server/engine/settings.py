"""A run's settings, with their defaults."""

from msgspec import Struct

from bcemo_server.preferences.kinds import LearnerSettings
from bcemo_server.preferences.svm_rank import SvmRankSettings


class Limit(Struct, frozen=True):
    """In the user's own sign and unit."""

    objective: int
    lower: float | None
    upper: float | None


class Settings(Struct, frozen=True):
    seed: int
    population_size: int = 100
    initial_generations: int = 200
    generations_per_query: int = 20
    final_generations: int = 200
    max_queries: int = 6
    query_size: int = 5
    learner: LearnerSettings = SvmRankSettings()
    limits: tuple[Limit, ...] = ()

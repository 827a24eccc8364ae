"""How a run's settings fit themselves to a budget of evaluations."""

import math
from collections.abc import Collection

from msgspec.structs import replace

from bcemo_server.engine.settings import Settings
from bcemo_server.engine.state import Phase, RunState

SEARCHES = ("initial_generations", "generations_per_query", "final_generations")
_SIMULATOR_BUDGET = 1000  # Evaluations, for an external run that states no budget.
_FEWEST_GENERATIONS = 25  # That a simulator's default budget buys, however large the population.
_POPULATION_PER_ROOT = 0.7  # Times the budget's square root, to balance width against generations.
_SMALLEST_POPULATION = 8
# Of the budget. Steering sooner narrows the search before it has found the whole front.
_INITIAL_SHARE, _TRAINING_SHARE = 0.5, 0.3
# A generation that repeats designs spends less than a population's worth, so the final search is
# given this many times the generations that the budget seems to buy. The budget then ends it.
_SLACK = 2
_SOLVER_SHARE = 0.1  # Of a budget's spare evaluations, for one solver step.
_MOST_SOLVER_EVALUATIONS = 100_000


def fitted(settings: Settings, given: Collection[str], external: bool) -> Settings:
    """`settings` with the defaults, which are those not `given`, shrunk to suit the budget."""
    budget = settings.max_evaluations
    if budget is None:
        if not external:
            return settings
        size = settings.population_size if "population_size" in given else 0
        budget = max(_SIMULATOR_BUDGET, _FEWEST_GENERATIONS * size)
        if not any(name in given for name in SEARCHES):  # A stated schedule is not cut short.
            settings = replace(settings, max_evaluations=budget)

    def at_most(name: str, most: int) -> Settings:
        is_kept = name in given or getattr(settings, name) <= most
        return settings if is_kept else replace(settings, **{name: most})

    if budget >= _most_evaluations(settings):
        return settings
    size = max(round(_POPULATION_PER_ROOT * math.sqrt(budget)), _SMALLEST_POPULATION)
    settings = at_most("population_size", max(min(size, budget), 2))
    generations = budget / settings.population_size
    settings = at_most("initial_generations", max(int(_INITIAL_SHARE * generations) - 1, 0))
    # At least one, since most runs settle long before max_queries.
    between = max(round(_TRAINING_SHARE * generations / max(settings.max_queries, 1)), 1)
    settings = at_most("generations_per_query", between)
    share = _SLACK if settings.max_evaluations else 1 - _INITIAL_SHARE - _TRAINING_SHARE
    return at_most("final_generations", math.ceil(share * generations))


def is_raised(state: RunState, budget: int | None) -> bool:
    """Whether `budget` should lengthen the search: the former one binds, or the run has ended."""
    former, spent = state.settings.max_evaluations, state.progress.evaluation_count
    if budget is None or budget <= spent:
        return False
    if state.progress.is_finished:
        return budget > (former or 0)
    return former is not None and former < budget and former <= _most_evaluations(state.settings)


def is_doubled(state: RunState, old: Settings) -> bool:
    """Whether the run's budget has grown from `old` to twice what it has spent, or more."""
    budget = state.settings.max_evaluations or 0
    return 0 < (old.max_evaluations or 0) < budget and 2 * state.progress.evaluation_count <= budget


def generations_to_explore(state: RunState) -> int:
    """At most the default, since a small budget may have shrunk the run's own setting."""
    affordable = (state.evaluations_left() or 0) / state.settings.population_size
    return min(math.ceil(_INITIAL_SHARE * affordable), Settings(0).initial_generations)


def final_generations_for(state: RunState, budget: int) -> int:
    """A length of the final search that can spend a raised `budget`."""
    progress, settings = state.progress, state.settings
    is_final = progress.phase is Phase.FINAL_SEARCH
    done = progress.generation - progress.final_search_start if is_final else 0
    more = math.ceil(_SLACK * (budget - progress.evaluation_count) / settings.population_size)
    return max(settings.final_generations, done + more)


def solver_allowance(state: RunState) -> int:
    """The evaluations for one solver step: a generation's, and some that the budget can spare."""
    settings, progress = state.settings, state.progress
    if (budget := settings.max_evaluations) is None:
        return _MOST_SOLVER_EVALUATIONS
    taken = progress.evaluation_count - settings.population_size * (progress.generation + 1)
    spare = max(budget - _most_evaluations(settings) - taken, 0)
    allowance = settings.population_size + int(_SOLVER_SHARE * spare)
    return min(allowance, budget - progress.evaluation_count, _MOST_SOLVER_EVALUATIONS)


def _most_evaluations(settings: Settings) -> int:
    training = settings.max_queries * settings.generations_per_query
    generations = 1 + settings.initial_generations + training + settings.final_generations
    return settings.population_size * generations

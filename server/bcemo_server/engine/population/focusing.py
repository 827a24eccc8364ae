"""A member's own run, narrowed to the limits of the whole group."""

from msgspec.structs import replace

from bcemo_server.engine.state import Focus, RunState
from bcemo_server.search.selection import crowding, select


def within(state: RunState, focus: Focus) -> RunState:
    """It is only asked about, and never stored or shown."""
    solutions = state.population.solutions
    population = focus.population or select(solutions, len(solutions), focus.feasibility, crowding)
    return replace(state, population=population, feasibility=focus.feasibility, focus=None)

"""The designs that the surrogate strategy predicts, which queries may show."""

from msgspec.structs import replace

from bcemo_server.engine.state import RunState, once_per_state
from bcemo_server.search.selection import crowding, select


def with_forecast(state: RunState) -> RunState:
    """The run as if its predicted front had been evaluated too. It is never stored."""
    return _joined(state) if state.history and len(state.history.forecast) else state


def for_asking(state: RunState) -> RunState:
    """Predictions are worth asking about for as long as they can still be evaluated."""
    return with_forecast(state) if state.has_budget_left() else state


@once_per_state
def _joined(state: RunState) -> RunState:
    assert state.history is not None
    pool = state.population.solutions.union(state.history.forecast)
    population = select(pool, len(pool), state.feasibility, crowding)
    return replace(state, population=population, history=None)

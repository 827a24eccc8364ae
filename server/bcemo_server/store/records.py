"""What the store hands out, beside the engine's own state."""

from msgspec import Struct

from bcemo_server.engine.log import Query
from bcemo_server.engine.state import RunState, Summary
from bcemo_server.problems.outline import Outline


class RunRecord(Struct, frozen=True):
    """A run without its problem, population, learner and log."""

    id: str
    owner: str  # A principal.
    display_name: str
    create_time: int  # Microseconds since 1970, UTC.
    update_time: int
    outline: Outline
    summary: Summary
    query: Query | None


class Receipt(Struct, frozen=True):
    """What a request id was used for, so that a repeat can be told from a mistake."""

    request_id: str
    digest: bytes
    preference_id: str = ""
    target_generation: int | None = None
    opened_query_count: int | None = None
    reached_generation: int = 0


class Loaded(Struct, frozen=True):
    """A run as one snapshot had it, with the receipt that the caller asked about."""

    record: RunRecord
    state: RunState
    receipt: Receipt | None


class ConflictError(Exception):
    """Another writer came first: load the run again and redo the step."""
